"""Tells commands and kopf operators from all else that `cluster.start` takes, and prepares them to run."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Collection, Sequence
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.wire import Caller
from kvtest.operators import name_of
from kvtest.operators.host import Host
from kvtest.operators.program import Program


def is_program(what: object) -> bool:
    if isinstance(what, str):
        return "/" in what or what.endswith(".py")
    return isinstance(what, list | tuple | os.PathLike | ModuleType) or _is_registry(what)


def launch(host: Host, what: Any, user: str, options: dict[str, Any], *, virtual_time: bool = False) -> Program:
    """`virtual_time` is for a kopf operator whose options do not say."""
    from kvtest.operators.command import Command, KopfCommand

    def caller(default_name: str, *known: str) -> Caller:
        _check_options(options, ("name", "service_account", *known))
        name = options.pop("name", default_name)
        return Caller(name, user, ()) if user else Caller(name)

    def is_virtual() -> bool:
        return bool(options.pop("virtual_time", virtual_time)) and "virtual-clock" in host.offers

    if isinstance(what, ModuleType) or _is_registry(what):
        from kvtest.operators.threaded_kopf.operator import KopfOperator

        name = what.__name__.rpartition(".")[2] if isinstance(what, ModuleType) else "kopf"
        who = caller(name, "namespaces", "virtual_time")
        if is_virtual():
            from kvtest.operators.virtual.launching import kopf_on_the_loop

            return kopf_on_the_loop(host, who, _registry_of(what), _namespaces(host, options))
        return KopfOperator(host, who, _registry_of(what), namespaces=_namespaces(host, options))
    if isinstance(what, str | os.PathLike) and Path(what).suffix == ".py":
        who = caller(Path(what).stem, "namespaces", "virtual_time", "env", "cwd")
        command = _kopf_run(Path(what), namespaces := _namespaces(host, options))
        if is_virtual():
            from kvtest.operators.virtual.launching import kopf_on_the_loop

            return kopf_on_the_loop(host, who, Path(what), namespaces, **options)
        return KopfCommand(host, who, command, **options)
    if options.pop("virtual_time", False):
        raise UsageError("a command keeps its own time. Python code can have virtual time: use cluster.spawn(main).")
    arguments = _arguments(what)
    return Command(host, caller(Path(arguments[0]).name, "env", "cwd"), arguments, **options)


def spawn(host: Host, main: Callable[[], object], name: str, user: str) -> Program:
    if not callable(main):
        raise UsageError(f"spawn takes a function, not {main!r:.80}. Pass it uncalled, or write lambda before it.")
    try:
        inspect.signature(main).bind()
    except TypeError as problem:
        raise UsageError(f"spawn calls its function with no arguments: {problem}. Use lambda or partial.") from None
    name = name or name_of(main, "main")
    from kvtest.operators.virtual.launching import spawned

    return spawned(host, Caller(name, user, ()) if user else Caller(name), main)


def _check_options(options: Collection[str], known: Sequence[str]) -> None:
    if unknown := next((name for name in options if name not in known), None):
        hint = did_you_mean(unknown, known) or f" It has: {', '.join(known)}."
        raise UsageError(f"start has no option {unknown!r} for this kind of operator.{hint}")


def _arguments(what: Any) -> list[str]:
    if not isinstance(what, list | tuple):
        return [str(Path(what).absolute())]
    if not what or not all(isinstance(word, str | os.PathLike) for word in what):
        raise UsageError(f'a command is a list of strings, such as ["bin/manager", "--verbose"], not {what!r}')
    return [os.fspath(word) for word in what]


def _namespaces(host: Host, options: dict[str, Any]) -> list[str]:
    """By default all of them, but on a cluster that others use, only the test's."""
    given = options.pop("namespaces", [] if "whole-cluster" in host.offers else [host.namespace])
    return [given] if isinstance(given, str) else list(given)


def _kopf_run(file: Path, namespaces: Sequence[str]) -> list[str]:
    if not file.is_file():
        raise UsageError(f"there is no file {file.absolute()}")
    if find_spec("kopf") is None:
        raise UsageError(f"{file} is taken for a kopf operator, but kopf is not installed; a command is a list")
    scope = [f"--namespace={namespace}" for namespace in namespaces] or ["--all-namespaces"]
    return [sys.executable, "-m", "kopf", "run", "--standalone", *scope, str(file.absolute())]


def _is_registry(what: object) -> bool:
    return "kopf" in sys.modules and isinstance(what, sys.modules["kopf"].OperatorRegistry)


def _registry_of(what: Any) -> Any:
    """A module's own registry if it has one, or else the default one, where importing it put its handlers."""
    if not isinstance(what, ModuleType):
        return what
    if "kopf" not in sys.modules:
        raise UsageError(f"{what.__name__} is no kopf operator; to start a function of it, pass that function")
    return next(filter(_is_registry, vars(what).values()), None) or sys.modules["kopf"].get_default_registry()
