"""Models for the tests, and ways to run them a few nodes at a time."""

import operator
import random
from collections import deque
from itertools import product

from problems.clock import Clock
from problems.work import Goal, Search, Slice, Strategy, Unit
from solvefarm.constraints import Contradiction, IntModel, Model
from tests.driver import as_stored

RELATIONS = [operator.eq, operator.ne, operator.le, operator.lt, operator.ge, operator.gt]


def random_model(seed):
    """A small integer model, and its solutions by brute force."""
    dice, model, rules = random.Random(seed), IntModel(), []
    size = dice.randint(2, 5)
    domains = [dice.sample(range(-2, 5), dice.randint(1, 6)) for _ in range(size)]
    xs = [model.variable(domain) for domain in domains]

    def some():
        return dice.sample(range(size), dice.randint(1, size)) + [0] * (dice.random() < 0.1)

    def linear():
        terms = [(i, dice.randint(-3, 3)) for i in some()]
        relation, total = dice.choice(RELATIONS), dice.randint(-4, 6)
        model.require(relation(sum(weight * xs[i] for i, weight in terms), total))
        return lambda row: relation(sum(weight * row[i] for i, weight in terms), total)

    def all_different():
        terms = [(i, dice.choice([0, 0, 0, 1, -2, 10**6 * (seed % 5 == 0)])) for i in some()]
        model.all_different(xs[i] + offset for i, offset in terms)
        return lambda row: len({row[i] + offset for i, offset in terms}) == len(terms)

    def count():
        counted, (a, b, c) = some(), dice.sample(range(-2, 5), 3)
        counter, exactly, low = dice.randrange(size), dice.randint(0, 1), dice.randint(0, 1)
        model.count([xs[i] for i in counted], {a: xs[counter], b: exactly, c: range(low, low + 2)})

        def holds(row):
            times = [row[i] for i in counted].count
            return times(a) == row[counter] and times(b) == exactly and low <= times(c) <= low + 1

        return holds

    rules = [dice.choice([linear, all_different, count])() for _ in range(dice.randint(1, 3))]
    everything = [list(row) for row in product(*domains)]
    return model, sorted(row for row in everything if all(rule(row) for rule in rules)), everything


class Colouring(Model):
    """Colours the nodes of a graph. The state maps each node to the colours it has left."""

    def __init__(self, nodes, edges, colours):
        self.nodes, self.edges, self.colours = nodes, edges, colours

    def start(self):
        return {node: set(range(self.colours)) for node in self.nodes}

    def constraints(self):
        return [self.neighbours_differ]

    def neighbours_differ(self, state):
        changed = False
        for edge in self.edges:
            for one, other in (edge, edge[::-1]):
                if len(state[one]) == 1 and state[one] <= state[other]:
                    state[other] -= state[one]
                    changed = True
                    if not state[other]:
                        raise Contradiction(f"{other} has no colour left")
        return changed

    def done(self, state):
        return all(len(colours) == 1 for colours in state.values())

    def alternatives(self, state):
        node = next(node for node in self.nodes if len(state[node]) > 1)
        for colour in sorted(state[node]):
            yield node, colour

    def choose(self, state, choice):
        state[choice[0]] = {choice[1]}

    def solution(self, state):
        return [min(state[node]) for node in self.nodes]


def random_colouring(seed):
    dice = random.Random(seed)
    nodes = list(range(dice.randint(2, 6)))
    edges = [tuple(dice.sample(nodes, 2)) for _ in range(dice.randint(1, 9))]
    rows = product(range(3), repeat=len(nodes))
    proper = [list(row) for row in rows if all(row[a] != row[b] for a, b in edges)]
    return Colouring(nodes, edges, 3), proper


class Chain(Model):
    """One solution, so many choices deep, with a dead end before each right choice."""

    def __init__(self, depth):
        self.depth = depth

    def start(self):
        return [0]

    def done(self, state):
        return state[0] == self.depth

    def alternatives(self, state):
        return [False, True]

    def choose(self, state, onwards):
        if not onwards:
            raise Contradiction
        state[0] += 1


class Nodes(Clock):
    """Expires on being asked so many times, which the search does once for each node."""

    def __init__(self, nodes):
        super().__init__(3600)
        self.nodes = nodes

    def expired(self):
        self.nodes -= 1
        return self.nodes <= 0


class Job:
    """A job whose units the test runs one by one."""

    def __init__(self, problem, goal="all", strategy="auto", seed=0, **inputs):
        (entry,) = problem.read(inputs)
        self.problem, self.instance = problem, as_stored(entry.instance)
        self.units, self.solutions, self.count, self.slices = deque(), [], 0, 0
        asked = (Goal(goal), Strategy(strategy), seed)
        plan = problem.plan(problem.load(self.instance), Search(*asked))
        self.search = Search(*asked, notes=as_stored(plan.notes))
        self._absorb(plan)

    def run(self, clock, branches=1, solutions=10_000):
        instance, slice_ = self.problem.load(self.instance), Slice(clock, solutions, branches)
        self.slices += 1
        return self._absorb(self.problem.run(instance, self.search, self.units.popleft(), slice_))

    def split(self, parts):
        instance = self.problem.load(self.instance)
        return self._absorb(self.problem.split(instance, self.search, self.units.popleft(), parts))

    def finish_in_random_pieces(self, dice):
        while self.units:
            dice.shuffle(self.units)
            parts = dice.randint(1, 6)
            if dice.random() < 0.2:
                outcome = self.split(parts)
            else:
                outcome = self.run(Nodes(dice.randint(1, 9)), parts, dice.randint(1, 4))
            assert len(outcome.units) <= parts
        return self

    def _absorb(self, outcome):
        self.units += (Unit(unit.kind, as_stored(unit.payload)) for unit in outcome.units)
        self.solutions += (answer.solution for answer in outcome.solutions)
        self.count += outcome.count
        return outcome
