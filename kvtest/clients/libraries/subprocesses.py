"""`subprocess`: a child gets the default cluster even from an environment that was copied earlier, or made by hand."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from subprocess import Popen
from typing import Any

from kvtest.clients import guard
from kvtest.clients.own_cluster import ADDRESS_VARIABLES, listed_files
from kvtest.clients.patching import Patch, Patches

_FLAG = "--kubeconfig"
_PREFIXES = (f"{_FLAG}=", "KUBECONFIG=")
"""The second is for `env`, `make` and their like."""
_ARGUMENTS_BEFORE_ENV = 9


def _init(original: Any, process: object, args: Any, *more: object, **options: Any) -> None:
    __tracebackhide__ = True
    folder = os.fsdecode(options.get("cwd") or "")
    if len(more) <= _ARGUMENTS_BEFORE_ENV:
        given = os.environ if options.get("env") is None else options["env"]
        variables = {os.fsdecode(name): value for name, value in given.items()}
        if (safe := _guarded_environment(variables, folder)) != variables:
            options["env"] = safe
    if isinstance(args, list | tuple) and (safe_args := list(_guarded_arguments(args, folder))) != list(args):
        args = safe_args
    original(process, args, *more, **options)


def _guarded_environment(variables: Mapping[str, Any], folder: str) -> dict[str, Any]:
    safe = {
        name: value
        for name, value in variables.items()
        if name not in ADDRESS_VARIABLES or not guard.is_own_variable(name, value)
    }
    # With no HOME, some clients look up the user's, and others fall back on localhost:8080.
    home = os.fsdecode(safe.get("HOME") or "~")
    if _is_default(os.fsdecode(safe.get("KUBECONFIG") or f"{home}/.kube/config"), folder):
        safe["KUBECONFIG"] = guard.default_path()
    return safe


def _guarded_arguments(args: Sequence[Any], folder: str) -> Iterator[Any]:
    before = ""
    for argument in args:
        text = os.fsdecode(argument) if isinstance(argument, bytes | os.PathLike) else str(argument)
        prefix = next(filter(text.startswith, _PREFIXES), "")
        is_own = (prefix or before == _FLAG) and _is_default(text.removeprefix(prefix), folder)
        yield prefix + guard.default_path() if is_own else argument
        before = text


def _is_default(kubeconfig: str, folder: str) -> bool:
    """A relative path starts from the child's folder."""
    paths = (os.path.join(folder, os.path.expanduser(name)) for name in listed_files(kubeconfig))  # noqa: PTH111, PTH118
    return guard.is_default(os.pathsep.join(paths))


def _subprocess(_module: object, patches: Patches) -> None:
    patches.wrap(Popen, "__init__", _init)  # the class itself, since `subprocess.Popen` is often mocked


PATCHES: dict[str, Patch] = {"subprocess": _subprocess}
