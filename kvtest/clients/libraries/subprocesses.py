"""`subprocess`: a child gets the default cluster even from an environment that was copied earlier, or made by hand."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from subprocess import Popen
from typing import Any

from kvtest.clients import guard
from kvtest.clients.own_cluster import ADDRESS_VARIABLES
from kvtest.clients.patching import Patch, Patches

_FLAG = "--kubeconfig"
_ARGUMENTS_BEFORE_ENV = 9


def _init(original: Any, process: object, args: Any, *more: object, **options: Any) -> None:
    __tracebackhide__ = True
    if len(more) <= _ARGUMENTS_BEFORE_ENV:
        given = os.environ if options.get("env") is None else options["env"]
        variables = {os.fsdecode(name): value for name, value in given.items()}
        if (safe := _guarded_environment(variables)) != variables:
            options["env"] = safe
    if isinstance(args, list | tuple) and (safe_args := list(_guarded_arguments(args))) != list(args):
        args = safe_args
    original(process, args, *more, **options)


def _guarded_environment(variables: Mapping[str, Any]) -> dict[str, Any]:
    safe = {
        name: value
        for name, value in variables.items()
        if name not in ADDRESS_VARIABLES or not guard.is_own_variable(name, value)
    }
    # With no HOME, some clients look up the user's, and others fall back on localhost:8080.
    home = os.fsdecode(safe.get("HOME") or "~")
    if guard.is_default(os.fsdecode(safe.get("KUBECONFIG") or f"{home}/.kube/config")):
        safe["KUBECONFIG"] = guard.default_path()
    return safe


def _guarded_arguments(args: Sequence[Any]) -> Iterator[Any]:
    for before, argument in zip([None, *args], args, strict=False):
        if before == _FLAG and guard.is_default(argument):
            yield guard.default_path()
        elif str(argument).startswith(f"{_FLAG}=") and guard.is_default(str(argument).partition("=")[2]):
            yield f"{_FLAG}={guard.default_path()}"
        else:
            yield argument


def _subprocess(_module: object, patches: Patches) -> None:
    patches.wrap(Popen, "__init__", _init)  # the class itself, since `subprocess.Popen` is often mocked


PATCHES: dict[str, Patch] = {"subprocess": _subprocess}
