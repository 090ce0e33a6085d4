"""The most rounds ever stored for each number of groups and group size."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from itertools import chain

from problems import registry
from problems.errors import NotFound
from problems.golfer.bounds import known_objection, most_rounds
from problems.golfer.instance import Instance
from problems.options import Entry
from problems.work import Json, Result, Verdict
from storage import findings, summaries
from storage.database import Database
from storage.findings import Champion

GOLFER = "golfer"


@dataclass(frozen=True, slots=True)
class Cell:
    groups: int
    size: int
    best: Champion | None
    """None where a batch tried this size and found no schedule without a repeat."""

    @property
    def players(self) -> int:
        return self.groups * self.size

    @property
    def rounds(self) -> int:
        return self.best.level if self.best else 0

    @property
    def upper_bound(self) -> int | None:
        """By counting. Groups of one have none."""
        return most_rounds(Instance(self.players, self.groups))

    @property
    def optimal(self) -> bool:
        """Whether counting or a theorem rules out one more round."""
        theorem = known_objection(Instance(self.players, self.groups), self.rounds + 1)
        return self.rounds == self.upper_bound or theorem is not None

    @property
    def share(self) -> float:
        return self.rounds / (self.upper_bound or self.rounds or 1)

    def as_json(self) -> dict[str, Json]:
        assert self.best
        keys = ("groups", "size", "players", "rounds", "upper_bound", "optimal")
        source = {"job": self.best.job_id, "origin": asdict(self.best.origin)}
        return {key: getattr(self, key) for key in keys} | source


def ever(
    database: Database, groups: Collection[int] | None = None, sizes: Collection[int] | None = None
) -> list[Cell]:
    cells = _cells({each.family: each for each in findings.champions(database, GOLFER)})
    return [
        cell
        for cell in cells
        if (groups is None or cell.groups in groups) and (sizes is None or cell.size in sizes)
    ]


def of_batch(database: Database, batch_id: int) -> list[Cell]:
    tried = dict.fromkeys(summaries.families(database, batch_id, GOLFER))
    found = findings.champions(database, GOLFER, batch_id) if tried else []
    return _cells(tried | {each.family: each for each in found})


def best(database: Database, groups: int, size: int) -> tuple[Cell, Result]:
    """One cell, and its schedule as the problem needs it for showing."""
    for cell in ever(database, [groups], [size]):
        return cell, result_of(database, cell)
    raise NotFound(
        f"no schedule for {groups} groups of {size} is stored; "
        f"`solvefarm solve golfer -g {groups} -s {size} -r max` seeks one"
    )


def result_of(database: Database, cell: Cell) -> Result:
    assert cell.best
    entry = plain_entry(cell.best.family, cell.rounds)
    schedule = numbered(findings.schedule(database, cell.best.schedule_id))
    return Result(entry.name, entry.instance, Verdict.SOLVED, [schedule])


def plain_entry(family: str, rounds: int) -> Entry:
    """The instance that a family's schedule solves, whatever else its job asked for."""
    groups, size = family.split("-")
    (entry,) = registry.named(GOLFER).read({"groups": groups, "size": size, "rounds": rounds})
    assert isinstance(entry, Entry)
    return entry


def numbered(schedule: Json) -> Json:
    """The schedule with numbers for its players, if they have names."""
    players = list(chain.from_iterable(schedule[0]))
    if all(isinstance(player, int) for player in players):
        return schedule
    numbers = {player: number for number, player in enumerate(players, 1)}
    return [[[numbers[player] for player in group] for group in groups] for groups in schedule]


def _cells(bests: dict[str, Champion | None]) -> list[Cell]:
    cells = []
    for family, champion in bests.items():
        groups, size = map(int, family.split("-"))
        cells.append(Cell(groups, size, champion))
    return sorted(cells, key=lambda cell: (cell.size, cell.groups))
