"""Puts stand-ins in place for the length of a step, at a cost of microseconds.

The test never sees them, so `monkeypatch` and freezegun save and restore what they expect. A mock that the test has put
in place of a clock stays.
"""

from __future__ import annotations

import ctypes
import gc
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from types import BuiltinFunctionType, ClassMethodDescriptorType, ModuleType
from typing import Any, TypeAlias

from kvtest.fakes.threads.group import current, unscheduled

StandIn: TypeAlias = Callable[..., Any]
"""Takes the program's thread, the original function, and then the arguments."""

_IMMUTABLE_TYPE = 1 << 8
_ABSENT = object()


class Swap:
    """Of one attribute of a module or a class. The class may be a built-in one."""

    def __init__(self, owner: Any, name: str, stand_in: StandIn, *, unless_mocked: bool = False) -> None:
        self.owner = owner
        self.name = name
        self._stand_in = stand_in
        self._unless_mocked = unless_mocked
        self._is_built_in = isinstance(owner, type) and bool(owner.__flags__ & _IMMUTABLE_TYPE)
        self._names = gc.get_referents(vars(owner))[0] if isinstance(owner, type) else vars(owner)
        self._found: Any = None
        self._ours: Any = _ABSENT

    def put(self) -> None:
        found = self._names.get(self.name, _ABSENT)
        if found is not self._found:
            self._found, self._ours = found, self._wrapping(found)
        if self._ours is not _ABSENT:
            self._set(self._ours)

    def take_back(self) -> None:
        if self._ours is not _ABSENT and self._names.get(self.name) is self._ours:
            self._set(self._found)

    def _wrapping(self, found: Any) -> Any:
        original = getattr(self.owner, self.name, None) if found is _ABSENT else found
        if original is None or (self._unless_mocked and not _is_genuine(original)):
            return _ABSENT
        is_class_method = isinstance(original, classmethod | ClassMethodDescriptorType)
        stand_in, original = self._stand_in, original.__func__ if isinstance(original, classmethod) else original

        @wraps(original)
        def wrapper(*args: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            thread = current()
            return stand_in(thread, original, *args, **options) if thread else original(*args, **options)

        if is_class_method:
            return classmethod(wrapper)
        # A class that is defined during a step may take a clock for an attribute, which must not become a method.
        return staticmethod(wrapper) if isinstance(original, BuiltinFunctionType) else wrapper

    def _set(self, value: object) -> None:
        if self._is_built_in:
            self._names[self.name] = value
            ctypes.pythonapi.PyType_Modified(ctypes.py_object(self.owner))
        elif value is _ABSENT:
            delattr(self.owner, self.name)
        else:
            setattr(self.owner, self.name, value)


def _is_genuine(function: object) -> bool:
    module = getattr(function, "__module__", None)
    return module == "freezegun.api" or (isinstance(function, BuiltinFunctionType) and module is not None)


class Swaps:
    """A context manager that any number of threads may be in."""

    def __init__(self, swaps: Sequence[Swap], swaps_in: Callable[[str, ModuleType], Iterable[Swap]]) -> None:
        """`swaps_in` finds more in each module that has been imported."""
        self._swaps = list(swaps)
        self._swaps_in = swaps_in
        self._searched: dict[str, tuple[object, list[Swap]]] = {}
        self._all = self._swaps
        self._in_place: list[Swap] = []
        self._users = 0
        self._lock = threading.Lock()

    def look_for_imports(self) -> None:
        """Goes through the modules that are new since the last time."""
        modules = sys.modules.copy()
        for name, module in modules.items():
            if self._searched.get(name, (None,))[0] is not module:
                self._searched[name] = (module, [*self._swaps_in(name, module)] if type(module) is ModuleType else [])
        self._all = self._swaps + [swap for _, swaps in self._searched.values() for swap in swaps]

    def __enter__(self) -> None:
        with unscheduled(), self._lock:
            self._users += 1
            if self._users == 1:
                self._in_place = self._all
                for swap in self._in_place:
                    swap.put()

    def __exit__(self, *_: object) -> None:
        with unscheduled(), self._lock:
            self._users -= 1
            if not self._users:
                for swap in self._in_place:
                    swap.take_back()
