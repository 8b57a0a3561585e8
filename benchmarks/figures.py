"""What a row reports. Only ratios are judged, since they hold from one machine to the next."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def size(count: float) -> str:
    return f"{count / 1e6:.1f} MB"


@dataclass(frozen=True)
class Figure:
    text: str
    holds: bool = True
    is_judged: bool = True

    def __str__(self) -> str:
        return self.text


def better(
    what: str, ours: float, peer: str, theirs: float, *, times: float, show: Callable[[float], str] = duration
) -> Figure:
    """The peer must need at least so many times what kvtest needs."""
    ratio = theirs / ours
    text = f"{what}: {show(ours)}; {peer}: {show(theirs)}; {ratio:,.2f} times less (goal: at least {times:,g})"
    return Figure(text, ratio >= times)


def within(
    what: str, cost: float, base: str, base_cost: float, *, times: float, show: Callable[[float], str] = duration
) -> Figure:
    """It may cost at most so many times its baseline."""
    ratio = cost / base_cost
    text = f"{what}: {show(cost)}; {base}: {show(base_cost)}; {ratio:.2f} times as much (goal: at most {times:g})"
    return Figure(text, ratio <= times)


def aim(what: str, seconds: float, hoped_for: float) -> Figure:
    return Figure(f"{what}: {duration(seconds)} (aim: {duration(hoped_for)})", is_judged=False)
