"""An indexed cache of one kind. It is safe for threads, and what it holds is read-only."""

from __future__ import annotations

import builtins
import threading
from collections.abc import Callable, Iterable
from typing import Generic

from kvtest.api.frozen import FrozenDict, freeze
from kvtest.api.objects import AnyObject


class Index(Generic[AnyObject]):
    """`index[value]` lists the objects filed under that value, at a cost that follows their number."""

    def __init__(self, values_of: Callable[[AnyObject], Iterable[str]], lock: threading.RLock) -> None:
        self._values_of = values_of
        self._lock = lock
        self._filed: dict[str, dict[str, AnyObject]] = {}

    def __getitem__(self, value: str) -> list[AnyObject]:
        with self._lock:
            return list(self._filed[value].values()) if value in self._filed else []

    def count(self, value: str) -> int:
        return len(self._filed.get(value, ()))

    def _refile(self, key: str, old: AnyObject | None, new: AnyObject | None) -> None:
        values = [] if new is None else list(self._values_of(new))
        for value in set(() if old is None else self._values_of(old)).difference(values):
            del self._filed[value][key]
            if not self._filed[value]:
                del self._filed[value]
        if new is not None:
            for value in values:
                self._filed.setdefault(value, {})[key] = new


class Store(Generic[AnyObject]):
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._objects: dict[str, AnyObject] = {}
        self._indexes: dict[Callable[[AnyObject], Iterable[str]], Index[AnyObject]] = {}

    def get(self, key: str) -> AnyObject | None:
        return self._objects.get(key)

    def list(self) -> builtins.list[AnyObject]:
        with self._lock:
            return list(self._objects.values())

    def index(self, values_of: Callable[[AnyObject], Iterable[str]]) -> Index[AnyObject]:
        """Files each object under the values that the function gives. Callers of one function share one index."""
        with self._lock:
            if values_of not in self._indexes:
                self._indexes[values_of] = index = Index(values_of, self._lock)
                for key, obj in self._objects.items():
                    index._refile(key, None, obj)
            return self._indexes[values_of]

    def put(self, obj: AnyObject) -> AnyObject | None:
        """Adds or replaces an object, telling no handler, and returns what it replaced."""
        if type(obj.raw) is not FrozenDict:
            obj = type(obj)(freeze(obj.raw))
        key = obj.key
        with self._lock:
            old = self._objects.get(key)
            self._objects[key] = obj
            for index in self._indexes.values():
                index._refile(key, old, obj)
        return old

    def remove(self, key: str) -> AnyObject | None:
        with self._lock:
            old = self._objects.pop(key, None)
            for index in self._indexes.values():
                index._refile(key, old, None)
        return old
