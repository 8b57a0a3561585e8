"""Patches of other people's modules, with one undo. It imports none of them: a patch waits for its module."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeAlias

from kvtest.clients import guard

Patch: TypeAlias = Callable[[Any, "Patches"], None]
_ABSENT, _ANYTHING = object(), object()


class Patches:
    def __init__(self, by_module: Mapping[str, Patch]) -> None:
        self._by_module = by_module
        self._undoing: list[tuple[object, str, object, object]] = []
        """Each patch's owner and name, what was there, and what must still be there for that to come back."""
        self._wrappers: dict[tuple[object, str], tuple[object, object]] = {}
        """What was last found in each place, and its wrapper. The patches go on and off for every test."""
        self.are_applied = False

    def apply(self) -> None:
        if self.are_applied:
            return
        self.are_applied = True
        sys.meta_path.insert(0, self)
        for name in self._by_module:
            if module := sys.modules.get(name):
                self._patch(name, module)

    def undo(self) -> None:
        self.are_applied = False
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        while self._undoing:
            owner, name, old, ours = self._undoing.pop()
            if old is _ABSENT:
                delattr(owner, name)
            elif ours is _ANYTHING or vars(owner).get(name) is ours:  # a longer-lived fixture's mock over it stays
                setattr(owner, name, old)

    def set(self, owner: object, name: str, value: object) -> None:
        """The old value comes back whatever has been put there since."""
        self._undoing.append((owner, name, vars(owner).get(name, _ABSENT), _ANYTHING))
        setattr(owner, name, value)

    def wrap(self, owner: object, name: str, guarded: Callable[..., Any]) -> None:
        """Guarded code that calls this function or method gets `guarded(original, ...)`. Other code sees no change.

        The first `guarded` for a function is kept for later applications, so it must hold no state.
        """
        found = vars(owner)[name]
        wrapped, ours = self._wrappers.get((owner, name), (_ABSENT, None))
        if wrapped is not found:
            self._wrappers[owner, name] = found, (ours := _wrapper_of(found, guarded))
        setattr(owner, name, ours)
        self._undoing.append((owner, name, found, ours))

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """As an import hook, lets the finders after it find the module, and patches it as soon as it has run."""
        if name not in self._by_module:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            spec.loader = _CallingBack(spec.loader, lambda module: self._patch(name, module))  # type: ignore[assignment]
        return spec

    def _patch(self, name: str, module: ModuleType) -> None:
        if not self.are_applied or not isinstance(module, ModuleType):  # a test may have put a mock in its place
            return
        try:
            self._by_module[name](module, self)
        except (AttributeError, KeyError) as missing:
            from kvtest.api.errors import KvtestWarning

            problem = f"kvtest cannot keep this version of {name} off your own cluster: {missing!r}"
            warnings.warn(problem, KvtestWarning, stacklevel=1)


def _wrapper_of(found: Any, guarded: Callable[..., Any]) -> object:
    original: Any = found.__func__ if isinstance(found, classmethod) else found

    @wraps(original)
    def wrapper(*args: object, **options: object) -> object:
        __tracebackhide__ = True
        return guarded(original, *args, **options) if guard.is_on() else original(*args, **options)

    return classmethod(wrapper) if isinstance(found, classmethod) else wrapper


class _CallingBack:
    def __init__(self, loader: Any, imported: Callable[[ModuleType], None]) -> None:
        self._loader = loader
        self._imported = imported

    def create_module(self, spec: ModuleSpec) -> Any:
        return self._loader.create_module(spec)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._imported(module)
