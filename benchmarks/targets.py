"""Prints measurements beside their targets, as a Markdown table."""


class Targets:
    def __init__(self):
        self.missed = False
        print("| Measure | Result | Target | |\n|---|---:|---:|---|", flush=True)

    def note(self, measure, value, layout):
        print(f"| {measure} | {layout.format(value)} | | |", flush=True)

    def at_most(self, measure, value, target, layout):
        self._row(measure, layout.format(value), f"≤ {layout.format(target)}", value <= target)

    def at_least(self, measure, value, target, layout):
        self._row(measure, layout.format(value), f"≥ {layout.format(target)}", value >= target)

    def _row(self, measure, result, target, met):
        self.missed |= not met
        print(f"| {measure} | {result} | {target} | {'met' if met else 'missed'} |", flush=True)
