"""The golfer problem as the farm sees it."""

from collections.abc import Iterable, Mapping

from problems.errors import InputError
from problems.golfer import checker, reading, showing, solving
from problems.golfer.instance import Instance
from problems.options import Entry, Inputs
from problems.protocol import Problem, Writer
from problems.work import Json, Outcome, Rating, Result, Search, Slice, Unit


class Golfer(Problem[Instance]):
    name = "golfer"
    help = "Schedule rounds of groups so that no two players share a group twice."
    options = reading.OPTIONS

    def read(self, inputs: Inputs) -> Iterable[Entry | InputError]:
        return reading.read(inputs)

    def load(self, instance: Json) -> Instance:
        return reading.load(instance)

    def warm_up(self) -> None:
        solving.warm_up()

    def optimises(self, instance: Instance) -> bool:
        return instance.rounds is None

    def family(self, instance: Instance) -> str | None:
        return f"{instance.groups}-{instance.size}" if instance.is_even else None

    def plan(self, instance: Instance, search: Search) -> Outcome:
        return solving.plan(instance, search)

    def split(self, instance: Instance, search: Search, branch: Unit, parts: int) -> Outcome:
        return solving.split(instance, search, branch, parts)

    def run(self, instance: Instance, search: Search, unit: Unit, slice_: Slice) -> Outcome:
        return solving.run(instance, search, unit, slice_)

    def check(self, instance: Instance, solution: Json) -> None:
        checker.check(instance, solution)

    def rate(self, instance: Instance, solution: Json) -> Rating:
        return checker.rate(instance, solution)

    def describe(self, result: Result) -> str:
        return showing.describe(result)

    def draw(self, result: Result) -> str | None:
        return showing.draw(result)

    def writers(self) -> Mapping[str, Writer]:
        return {".csv": showing.write_csv}
