"""Somebody else's operator, as it is: a plain reconcile function, a kopf operator or a command."""

from collections.abc import Callable
from functools import partial

LOOKOUT = "lookout-for-"
"""Starts the name of a process that watches everything on a function's behalf, which the function itself need not."""


def name_of(function: Callable[..., object], otherwise: str) -> str:
    name = getattr(function.func if isinstance(function, partial) else function, "__name__", "")
    return name.strip("_").replace("_", "-") if name.isidentifier() else otherwise
