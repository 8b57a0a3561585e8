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
_ABSENT = object()


class Patches:
    def __init__(self, by_module: Mapping[str, Patch]) -> None:
        self._by_module = by_module
        self._undoing: list[Callable[[], object]] = []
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
            self._undoing.pop()()

    def set(self, owner: object, name: str, value: object) -> None:
        """The old value comes back whatever has been put there since."""
        old = vars(owner).get(name, _ABSENT)
        self._undoing.append(lambda: delattr(owner, name) if old is _ABSENT else setattr(owner, name, old))
        setattr(owner, name, value)

    def wrap(self, owner: object, name: str, guarded: Callable[..., Any]) -> None:
        """Guarded code that calls this function or method gets `guarded(original, ...)`. Other code sees no change."""
        found = vars(owner)[name]
        original: Any = found.__func__ if isinstance(found, classmethod) else found

        @wraps(original)
        def wrapper(*args: object, **options: object) -> object:
            __tracebackhide__ = True
            return guarded(original, *args, **options) if guard.is_on() else original(*args, **options)

        def unwrap() -> None:
            if vars(owner).get(name) is ours:  # a mock that a longer-lived fixture has put over it stays
                setattr(owner, name, found)

        ours: object = classmethod(wrapper) if isinstance(found, classmethod) else wrapper
        setattr(owner, name, ours)
        self._undoing.append(unwrap)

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
