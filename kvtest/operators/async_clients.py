"""Tells which parameters of an async function want one of the official client's asyncio forms."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec

PACKAGES = ("kubernetes_asyncio", "kubernetes.aio")


def package_for(function: Callable[..., object], parameter: inspect.Parameter) -> str:
    """By its annotation, or else by whether the function awaits its methods. Empty for the ordinary client."""
    if not inspect.iscoroutinefunction(function):
        return ""
    annotation, source = parameter.annotation, ""
    with suppress(NameError):
        annotation = inspect.signature(function, eval_str=True).parameters[parameter.name].annotation
    if (module := getattr(annotation, "__module__", "")).startswith("kubernetes"):
        return next((package for package in PACKAGES if module.startswith(f"{package}.")), "")
    with suppress(OSError, TypeError):
        source = inspect.getsource(getattr(function, "func", function))
    if not re.search(rf"await\s+{parameter.name}\.", source):
        return ""
    return PACKAGES[0] if PACKAGES[0] in sys.modules or not find_spec(PACKAGES[1]) else PACKAGES[1]
