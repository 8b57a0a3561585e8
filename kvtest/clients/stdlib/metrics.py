"""prometheus_client keeps one registry for the process, in which a program's next life would find its names taken."""

from __future__ import annotations

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from kvtest.clients.stdlib.swapping import Swap
from kvtest.fakes.threads.group import ScheduledThread


def _register(thread: ScheduledThread, original: Any, registry: Any, collector: object) -> None:
    own: set[object] = thread.group.own(_register, set)
    for name in registry._get_names(collector):
        if (earlier := registry._names_to_collectors.get(name)) is not None and earlier not in own:
            registry.unregister(earlier)
    original(registry, collector)
    own.add(collector)


def swaps_in(name: str, module: ModuleType) -> Iterator[Swap]:
    if name == "prometheus_client.registry":
        yield Swap(module.CollectorRegistry, "register", _register)
