"""Makes programs in this process of kopf operators and main functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from kvtest.api.wire import Caller
from kvtest.operators.program import Program
from kvtest.operators.virtual.life import Recipe
from kvtest.operators.virtual.program import VirtualProgram
from kvtest.operators.virtual.real_time import RealTimeMain


def on_the_loop(host: Any, caller: Caller, main: Callable[[], object], **surroundings: Any) -> Program:
    return VirtualProgram(host.loop, host.timeline, host.endpoint, caller, Recipe(caller.name, main, **surroundings))


def spawned(host: Any, caller: Caller, main: Callable[[], object]) -> Program:
    if "virtual-clock" in host.offers:
        return on_the_loop(host, caller, main)
    return RealTimeMain(host, caller, Recipe(caller.name, main))


def kopf_on_the_loop(host: Any, caller: Caller, source: Any, namespaces: Sequence[str], **surroundings: Any) -> Program:
    """`source` is a registry, or else a file, which each life imports afresh."""
    from kvtest.operators.virtual import kopf_main
    from kvtest.operators.virtual.kopf_file import KopfFile

    if isinstance(source, Path):
        file = KopfFile(source.absolute())
        registry, surroundings["around_steps"] = file.load, file.importable
    else:
        registry = lambda: source  # noqa: E731
    return on_the_loop(host, caller, partial(kopf_main.operate, registry, host.namespace, namespaces), **surroundings)
