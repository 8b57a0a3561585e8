"""What a bundle's methods may return. Each part is put in its one usual form, or refused with what to write instead."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any

from kvtest.api.admission import Webhook
from kvtest.api.errors import UsageError
from kvtest.api.views import View
from kvtest.clients.models import as_view
from kvtest.cluster.invariants import Invariant
from kvtest.runtime.controller import Actor, Controller


def tidy_parts(bundle: type) -> None:
    """Wraps the methods themselves, since back ends, tables, the explorer and subclasses all call them."""
    for name, tidy in _PARTS.items():
        member = vars(bundle).get(name)
        source = f"{bundle.__name__}.{name}()"
        if isinstance(member, classmethod | staticmethod):
            setattr(bundle, name, type(member)(_tidying(member.__func__, tidy, source)))
        elif inspect.isfunction(member) and name != "crds":
            setattr(bundle, name, _tidying(member, tidy, source))
        elif member is not None:
            form = "a classmethod" if name == "crds" else "a method"
            raise UsageError(f"{bundle.__name__}.{name} must be {form} that returns a list")


def hyphenated(class_name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", class_name).lower()


def _tidying(method: Callable[..., object], tidy: Callable[[Any, str], object], source: str) -> Callable[..., object]:
    @wraps(method)
    def call(*args: object, **keywords: object) -> object:
        parts = method(*args, **keywords)
        if not isinstance(parts, Iterable) or isinstance(parts, str | Mapping | View):
            raise _refusal(source, parts, "a list")
        return [tidy(part, source) for part in parts]

    return call


def _actor(part: object, source: str) -> Actor:
    if isinstance(part, Actor):
        return part
    if isinstance(part, type) and issubclass(part, Controller):
        return Actor(hyphenated(part.__name__), part)
    others = "Start a function, a kopf operator or a command by itself: cluster.start(reconcile, watch=...)"
    raise _refusal(source, part, f"Controller classes or Actors. {others}")


def _invariant(part: object, source: str) -> Invariant:
    if isinstance(part, Invariant):
        return part
    if callable(part):
        return Invariant(getattr(part, "__name__", repr(part)).replace("_", " "), part)
    raise _refusal(source, part, "functions of the world, or kvtest.Invariant(name, check)")


def _manifest(part: object, source: str) -> object:
    if isinstance(part, dict | View):
        return part.raw if isinstance(part, View) else part
    raise _refusal(source, part, "manifests as dicts, such as yaml.safe_load(path.read_text())")


def _webhook(part: object, source: str) -> Webhook:
    if isinstance(part, Webhook):
        return part
    raise _refusal(source, part, "kvtest.Webhook objects")


def _mishap(part: object, source: str) -> object:
    if hasattr(part, "strike"):
        return part
    raise _refusal(source, part, "kvtest.Mishap(name, kind, strike)")


def _refusal(source: str, part: object, wanted: str) -> UsageError:
    return UsageError(f"{source} returned {part!r:.80}; it must return {wanted}")


_PARTS: dict[str, Callable[[Any, str], object]] = {
    "actors": _actor,
    "crds": _manifest,
    "invariants": _invariant,
    "mishaps": _mishap,
    "objects": as_view,
    "roles": _manifest,
    "webhooks": _webhook,
}
