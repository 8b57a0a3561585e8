"""Reads a bundle's parts. Each comes back in its one usual form, or is refused with what to write instead."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar, cast

from kvtest.api.admission import Webhook
from kvtest.api.aggregation import ApiGroup
from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.api.spelling import hyphenated
from kvtest.api.views import View
from kvtest.bundles.base import Bundle, Mishap
from kvtest.clients.models import as_view
from kvtest.cluster.invariants import Invariant
from kvtest.runtime.client import Client
from kvtest.runtime.controller import Actor, Controller

Part = TypeVar("Part")


def actors_of(bundle: Bundle) -> list[Actor]:
    return _read(bundle, "actors", _actor)


def api_groups_of(bundle: Bundle, client: Client) -> list[ApiGroup]:
    return _read(bundle, "api_groups", _api_group, client)


def crds_of(bundle: Bundle | type[Bundle]) -> list[Json]:
    return _read(bundle if isinstance(bundle, type) else type(bundle), "crds", _manifest)


def invariants_of(bundle: Bundle) -> list[Invariant]:
    return _read(bundle, "invariants", _invariant)


def mishaps_of(bundle: Bundle) -> list[Mishap]:
    return _read(bundle, "mishaps", _mishap)


def objects_of(bundle: Bundle) -> list[Object]:
    return _read(bundle, "objects", as_view)


def roles_of(bundle: Bundle) -> list[Json]:
    return _read(bundle, "roles", _manifest)


def webhooks_of(bundle: Bundle, client: Client) -> list[Webhook]:
    return _read(bundle, "webhooks", _webhook, client)


def _read(bundle: Bundle | type[Bundle], name: str, tidy: Callable[[object, str], Part], *args: object) -> list[Part]:
    owner = bundle if isinstance(bundle, type) else type(bundle)
    method, source = getattr(bundle, name), f"{owner.__name__}.{name}"
    if not callable(method) or (bundle is owner and inspect.isfunction(inspect.getattr_static(owner, name))):
        raise UsageError(f"{source} must be a {'classmethod' if bundle is owner else 'method'} that returns a list")
    parts = method(*args)
    if not isinstance(parts, Iterable) or isinstance(parts, str | Mapping | View):
        raise _refusal(f"{source}()", parts, "a list")
    return [tidy(part, f"{source}()") for part in parts]


def _actor(part: object, source: str) -> Actor:
    if isinstance(part, Actor):
        return part
    if isinstance(part, type) and issubclass(part, Controller):
        return Actor(hyphenated(part.__name__), part)
    others = "Start a function, a kopf operator or a command by itself: cluster.start(reconcile, watch=...)"
    raise _refusal(source, part, f"Controller classes or Actors. {others}")


def _api_group(part: object, source: str) -> ApiGroup:
    if isinstance(part, ApiGroup):
        return part
    raise _refusal(source, part, "kvtest.ApiGroup(name, versions, routes)")


def _invariant(part: object, source: str) -> Invariant:
    if isinstance(part, Invariant):
        return part
    if callable(part):
        return Invariant(getattr(part, "__name__", repr(part)).replace("_", " "), part)
    raise _refusal(source, part, "functions of the world, or kvtest.Invariant(name, check)")


def _manifest(part: object, source: str) -> Json:
    if isinstance(part, dict | View):
        return part.raw if isinstance(part, View) else part
    raise _refusal(source, part, "manifests as dicts, such as yaml.safe_load(path.read_text())")


def _webhook(part: object, source: str) -> Webhook:
    if isinstance(part, Webhook):
        return part
    raise _refusal(source, part, "kvtest.Webhook objects")


def _mishap(part: object, source: str) -> Mishap:
    if hasattr(part, "strike"):
        return cast(Mishap, part)
    raise _refusal(source, part, "kvtest.Mishap(name, kind, strike)")


def _refusal(source: str, part: object, wanted: str) -> UsageError:
    return UsageError(f"{source} returned {part!r:.80}; it must return {wanted}")
