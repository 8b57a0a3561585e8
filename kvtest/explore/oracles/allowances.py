"""What a test has turned off, with the marker `kvtest_allow`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence

from kvtest.api.errors import UsageError, did_you_mean

STALLS, DESTRUCTION, END_STATE = "stalls", "destruction", "end-state"
_NARROWED_BY = {STALLS: ("CONTROLLER",), DESTRUCTION: ("KIND",), END_STATE: ("KIND", "FIELD")}


class Allowances:
    def __init__(self, markers: Iterable[Sequence[str]], kind_named: Callable[[str], str]) -> None:
        """Each marker's arguments are a comparison, and what it is narrowed to."""
        self._allowed = [_checked(marker, kind_named) for marker in markers]

    def cover(self, comparison: str, subject: str, field: str = "") -> bool:
        """A field covers all that is inside it."""
        return any(
            allowed[:2] in ((comparison,), (comparison, subject))
            and all(f"{field}.".startswith((f"{outer}.", f"{outer}[")) for outer in allowed[2:])
            for allowed in self._allowed
        )


def advice(*arguments: str) -> str:
    return f"If that is as it should be, mark the test\n@pytest.mark.{_marker(map(json.dumps, arguments))}"


def _checked(marker: Sequence[str], kind_named: Callable[[str], str]) -> tuple[str, ...]:
    comparison, *narrowed = marker
    if comparison not in _NARROWED_BY or len(narrowed) > len(_NARROWED_BY[comparison]):
        *forms, last = (_marker([json.dumps(name), *rest]) for name, rest in _NARROWED_BY.items())
        hint = "" if comparison in _NARROWED_BY else did_you_mean(comparison, _NARROWED_BY)
        raise UsageError(f"write the marker as {', '.join(forms)} or {last}; only the first word is needed.{hint}")
    if narrowed and comparison != STALLS:
        narrowed[0] = kind_named(narrowed[0])
    return comparison, *narrowed


def _marker(arguments: Iterable[str]) -> str:
    return f"kvtest_allow({', '.join(arguments)})"
