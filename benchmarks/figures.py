"""What a row reports. Only ratios are judged, since they hold from one machine to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from benchmarks.timing import Effort


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def size(count: float) -> str:
    return f"{count / 1e6:.1f} MB"


@dataclass(frozen=True)
class Figure:
    text: str
    ratio: float
    holds: bool

    def __str__(self) -> str:
        return self.text


Row = Callable[[Effort], Iterable[Figure]]


def median_of_five(row: Row) -> Row:
    """Runs a row five times. Each of its figures is that of the run whose ratio was the median."""

    def repeated(effort: Effort) -> Iterator[Figure]:
        runs = [list(row(effort)) for _ in range(effort.size(5, 1))]
        for figures in zip(*runs, strict=True):
            ranked = sorted(figures, key=lambda figure: figure.ratio)
            median = ranked[len(ranked) // 2]
            yield replace(median, text=f"{median}; runs from {ranked[0].ratio:,.2f} to {ranked[-1].ratio:,.2f}")

    return repeated


def better(
    what: str, ours: float, peer: str, theirs: float, *, times: float, show: Callable[[float], str] = duration
) -> Figure:
    """The peer must need at least so many times what kvtest needs."""
    ratio = theirs / ours
    text = f"{what}: {show(ours)}; {peer}: {show(theirs)}; {ratio:,.2f} times less (goal: at least {times:,g})"
    return Figure(text, ratio, ratio >= times)


def within(
    what: str, cost: float, base: str, base_cost: float, *, times: float, show: Callable[[float], str] = duration
) -> Figure:
    """It may cost at most so many times its baseline."""
    ratio = cost / base_cost
    text = f"{what}: {show(cost)}; {base}: {show(base_cost)}; {ratio:.2f} times as much (goal: at most {times:g})"
    return Figure(text, ratio, ratio <= times)
