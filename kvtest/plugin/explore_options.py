"""What options and markers ask of the explorer for one test."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import pytest

from kvtest.plugin import options

if TYPE_CHECKING:
    from kvtest.explore.waivers import Waivers

DEFAULT_RUNS = 100

T = TypeVar("T")


class ExploreOptions(NamedTuple):
    runs: int
    also: tuple[str, ...]
    may_vary: tuple[str, ...]
    tokens: list[str]


def wants_replay(item: pytest.Item) -> bool:
    return bool(options.value(item.config, "replay") or item.get_closest_marker("kvtest_replay"))


def wants_any(item: pytest.Item) -> bool:
    return bool(
        wants_replay(item) or item.get_closest_marker("kvtest_explore") or options.number(item.config, "explore")
    )


def explore_options_of(item: pytest.Item) -> ExploreOptions:
    """A token on the command line asks for that one run, and nothing else."""
    from_option, marker = options.number(item.config, "explore"), item.get_closest_marker("kvtest_explore")
    runs, also, may_vary = _read(marker, _explore, _EXPLORE_USAGE) if marker else (from_option, (), ())
    if token := options.value(item.config, "replay"):
        return ExploreOptions(0, also, may_vary, [token])
    pins = [_read(pin, _replay, 'kvtest_replay("TOKEN"), once for each') for pin in item.iter_markers("kvtest_replay")]
    return ExploreOptions(runs and (from_option or runs), also, may_vary, pins)


def allowances_of(item: pytest.Item) -> list[tuple[str, ...]]:
    usage = 'kvtest_allow("stalls"), kvtest_allow("destruction", KIND) or kvtest_allow("end-state", KIND, FIELD)'
    return [_read(marker, _allow, usage) for marker in item.iter_markers("kvtest_allow")]


def waivers_of(item: pytest.Item) -> Waivers:
    from kvtest.explore.waivers import Waivers

    usage = 'kvtest_waive("CHECK", reason="why the test ends like this")'
    reasons = dict(_read(marker, _waive, usage) for marker in item.iter_markers("kvtest_waive"))
    is_strict = options.switch(item.config, "strict-waivers") or item.get_closest_marker("kvtest_strict_waivers")
    return Waivers(reasons, bool(is_strict))


_EXPLORE_USAGE = "kvtest_explore(RUNS, also=[FAULT, ...], may_vary=[KIND, ...]); each is optional"


def _explore(
    runs: int = DEFAULT_RUNS, *, also: Iterable[str] = (), may_vary: Iterable[str] = ()
) -> tuple[int, tuple[str, ...], tuple[str, ...]]:
    if type(runs) is not int or runs < 0:
        raise TypeError
    return runs, _names(also), _names(may_vary)


def _allow(comparison: str, /, *narrowed_to: str) -> tuple[str, ...]:
    return _names([comparison, *narrowed_to])


def _waive(check: str, reason: str) -> tuple[str, str]:
    if not all(text.strip() for text in _names([check, reason])):
        raise TypeError
    return check, reason


def _replay(token: str) -> str:
    [token] = _names([token])
    return token


def _names(given: Iterable[str]) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else tuple(given)
    if not all(isinstance(name, str) for name in names):
        raise TypeError
    return names


def _read(marker: pytest.Mark, reader: Callable[..., T], usage: str) -> T:
    from kvtest.api.errors import UsageError, did_you_mean

    try:
        return reader(*marker.args, **marker.kwargs)
    except TypeError:
        known = inspect.signature(reader).parameters
        hints = (did_you_mean(keyword, known) for keyword in marker.kwargs if keyword not in known)
        raise UsageError(f"write the marker as {usage}.{next(hints, '')}") from None
