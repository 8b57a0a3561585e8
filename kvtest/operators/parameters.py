"""Fills a reconcile function's parameters, by their names and annotations."""

from __future__ import annotations

import inspect
import logging
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

from kvtest.api.answers import require_done, require_plain
from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.frozen import Json, thaw
from kvtest.api.objects import Kind, join_key
from kvtest.operators.async_clients import package_for


class ReconcileRequest(NamedTuple):
    namespace: str
    name: str


class Occasion(NamedTuple):
    """What is known at one call."""

    api_client: Any
    namespace: str
    name: str
    obj: Json
    async_clients: Mapping[str, Any] = {}
    """An `ApiClient` of each package in `Filled.async_packages`."""


Filler: TypeAlias = Callable[[Occasion], object]

_CLIENT_NAMES = ("api_client", "client", "api", "k8s", "kube", "k8s_client", "kube_client")
_API_NICKNAMES = {"v1": "corev1", "custom": "customobjects", "rbac": "rbacauthorizationv1"}
_ALWAYS: Mapping[str, Filler] = {
    **dict.fromkeys(_CLIENT_NAMES, lambda occasion: occasion.api_client),
    **dict.fromkeys(("namespace", "ns"), lambda occasion: occasion.namespace),
    **dict.fromkeys(("logger", "log"), lambda _: logging.getLogger("reconcile")),
}
_OF_A_KEY: Mapping[str, Filler] = {
    "name": lambda occasion: occasion.name,
    "key": lambda occasion: join_key(occasion.namespace, occasion.name),
    **dict.fromkeys(("request", "req"), lambda occasion: ReconcileRequest(occasion.namespace, occasion.name)),
}
_OF_AN_OBJECT: Mapping[str, Filler] = {
    **dict.fromkeys(("obj", "body", "object", "resource", "cr"), lambda occasion: thaw(occasion.obj)),
    **dict.fromkeys(("metadata", "meta"), lambda occasion: thaw(occasion.obj["metadata"])),
    "spec": lambda occasion: thaw(occasion.obj.get("spec", {})),
    "status": lambda occasion: thaw(occasion.obj.get("status", {})),
    "uid": lambda occasion: occasion.obj["metadata"]["uid"],
    "labels": lambda occasion: thaw(occasion.obj["metadata"].get("labels", {})),
    "annotations": lambda occasion: thaw(occasion.obj["metadata"].get("annotations", {})),
}


class Filled:
    """A function, and where each of its arguments comes from. Values in `given` come before all others."""

    def __init__(self, function: Callable[..., object], watched: Kind | None, given: Mapping[str, object]) -> None:
        self.is_async = inspect.iscoroutinefunction(function)
        self.async_packages: set[str] = set()
        if not self.is_async:
            require_plain(function, "a reconcile function")
        self._function = function
        self._positional: list[Filler] = []
        self._named: dict[str, Filler] = {name: partial(_constant, value) for name, value in given.items()}
        self._offered = _offered(watched)
        self._has_watch = watched is not None
        parameters = inspect.signature(function).parameters
        self._check_given(parameters)
        bound = function.keywords if isinstance(function, partial) else {}
        for parameter in parameters.values():
            if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL) and parameter.name not in bound:
                self._place(parameter)
        self.needs_object = any(fill in _OF_AN_OBJECT.values() for fill in (*self._positional, *self._named.values()))

    def __call__(self, occasion: Occasion) -> object:
        __tracebackhide__ = True
        named = {name: fill(occasion) for name, fill in self._named.items()}
        outcome = self._function(*(fill(occasion) for fill in self._positional), **named)
        if not self.is_async:
            require_done(outcome, self._function)
        return outcome

    def _check_given(self, parameters: Mapping[str, inspect.Parameter]) -> None:
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            return
        if unknown := next((name for name in self._named if name not in parameters), None):
            hint = did_you_mean(unknown, [*parameters, "watch", "owns", "name", "service_account"])
            raise UsageError(f"{unknown!r} is neither an option of start nor a parameter of the function.{hint}")

    def _place(self, parameter: inspect.Parameter) -> None:
        fill = self._named.pop(parameter.name, None) or self._async_filler(parameter) or self._filler(parameter)
        if fill is None and parameter.default is parameter.empty:
            raise UsageError(self._cannot_fill(parameter.name))
        if parameter.kind is parameter.POSITIONAL_ONLY:
            self._positional.append(fill or partial(_constant, parameter.default))
        elif fill:
            self._named[parameter.name] = fill

    def _async_filler(self, parameter: inspect.Parameter) -> Filler | None:
        fill = self._filler(parameter)
        if not fill or not (package := package_for(self._function, parameter)):
            return None
        self.async_packages.add(package)
        return partial(_build_async_api, package, fill.args[0] if isinstance(fill, partial) else "ApiClient")

    def _filler(self, parameter: inspect.Parameter) -> Filler | None:
        for word in re.findall(r"\w+", str(parameter.annotation)):
            if word in ("ApiClient", "DynamicClient") or (word.endswith("Api") and word in _api_classes().values()):
                return partial(_build_api, word)
        if parameter.default is not parameter.empty and parameter.name in _CLIENT_NAMES[1:]:
            return None  # the name does not say which client, and the function can do without
        return self._offered.get(parameter.name) or _api_called(parameter.name)

    def _cannot_fill(self, name: str) -> str:
        problem = f"cannot fill the function's parameter {name!r}."
        if not self._has_watch and name in (*_OF_A_KEY, *_OF_AN_OBJECT):
            return f'{problem} Say which kind it reconciles: cluster.start(function, watch="Widget").'
        known = "api_client, an API such as core_v1 or apps_v1, namespace, and with watch=: name, key, obj, spec"
        hint = did_you_mean(name, self._offered)
        return f"{problem}{hint} These are filled by name: {known}. Pass any other to start: {name}=..."


def _offered(watched: Kind | None) -> Mapping[str, Filler]:
    if watched is None:
        return _ALWAYS
    snake_case = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", watched.name).lower()
    by_kind = dict.fromkeys((snake_case, watched.name.lower()), _OF_AN_OBJECT["obj"])
    return {**by_kind, **_ALWAYS, **_OF_A_KEY, **_OF_AN_OBJECT}


def _constant(value: object, _: Occasion) -> object:
    return value


@cache
def _api_classes() -> dict[str, str]:
    """`CoreV1Api` under `corev1`, and so on."""
    names = dir(import_module("kubernetes.client"))
    return {name.removesuffix("Api").lower(): name for name in names if name.endswith("Api")}


def _api_called(parameter: str) -> Filler | None:
    """`core_v1_api`, `core_v1`, `core_api` and `core` all mean `CoreV1Api`."""
    stem = parameter.replace("_", "").removesuffix("api").removesuffix("client")
    stem = _API_NICKNAMES.get(stem, stem)
    if stem in ("dynamic", "dyn"):
        return partial(_build_api, "DynamicClient")
    name = _api_classes().get(f"{stem}v1") or _api_classes().get(stem)
    return partial(_build_api, name) if name and stem != "version" else None


def _build_api(name: str, occasion: Occasion) -> object:
    if name == "ApiClient":
        return occasion.api_client
    module = import_module("kubernetes.dynamic" if name == "DynamicClient" else "kubernetes.client")
    return getattr(module, name)(occasion.api_client)


def _build_async_api(package: str, name: str, occasion: Occasion) -> object:
    if name == "ApiClient":
        return occasion.async_clients[package]
    module = import_module(f"{package}.dynamic" if name == "DynamicClient" else f"{package}.client")
    return getattr(module, name)(occasion.async_clients[package])
