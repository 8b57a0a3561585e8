"""Notices a test that takes a condition for true when its status is `False` or `Unknown`.

A condition is true whenever it is present, and controllers rely on that. So does a test that goes on to read it, as in
`ready and ready.status == "False"`. Only one whose truth was tested, and which was never read, is suspect.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from kvtest.api.frozen import Json
from kvtest.api.objects import Condition

_TELLING = frozenset({"status", "reason", "message", "raw"})


class ConditionUses:
    """`tested` and `read` are by the identity of the JSON, which they keep alive so that it is not reused."""

    def __init__(self) -> None:
        self.tested: dict[int, tuple[Json, str]] = {}
        self.read: dict[int, Json] = {}
        self.miscased: dict[str, str] = {}
        """The types that were asked for in the wrong case, and so were absent, each with its right spelling."""

    def clear(self) -> None:
        for uses in (self.tested, self.read, self.miscased):
            uses.clear()

    def saw_miss(self, wanted: str, status: Json) -> None:
        for present in (str(condition.get("type")) for condition in status.get("conditions") or ()):
            if present.lower() == str(wanted).lower():
                self.miscased[wanted] = present

    def watched(self, condition: Condition) -> Condition:
        if not condition or condition.status == "True":
            return condition
        watched = _Watched(condition.raw)
        object.__setattr__(watched, "_uses", self)
        return watched

    def forget_tests(self, *, keep: int) -> None:
        """Those of a predicate that then did not hold have misled nobody."""
        while len(self.tested) > keep:
            self.tested.popitem()

    def unread(self) -> list[tuple[Condition, str]]:
        return [(Condition(raw), place) for key, (raw, place) in list(self.tested.items()) if key not in self.read]


class _Watched(Condition):
    __slots__ = ("_uses",)

    def __bool__(self) -> bool:
        caller = sys._getframe(1)
        place = f"{Path(caller.f_code.co_filename).name}:{caller.f_lineno}"
        self._uses.tested.setdefault(id(self._data), (self._data, place))
        return True

    def __getattribute__(self, name: str) -> Any:
        if name in _TELLING:
            self._uses.read[id(self._data)] = self._data
        return super().__getattribute__(name)

    def copy(self) -> Any:
        return Condition(self.raw).copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return Condition, (self.raw,)

    def __repr__(self) -> str:
        return repr(Condition(self._data))
