"""The CEL of admission policies and match conditions: what an expression may name, and running it on a request."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from kvtest.api.errors import NotSupported
from kvtest.api.frozen import Json
from kvtest.schema.cel import engine
from kvtest.schema.cel.engine import CelError
from kvtest.schema.cel.respelling import VARIABLE, replace_in_code
from kvtest.schema.cel.signatures import OPAQUE
from kvtest.schema.cel.types import BOOL, DYN, STRING, Type


def _record(name: str, /, *strings: str, **others: Type) -> Type:
    return Type(f"kubernetes.{name}", members=dict.fromkeys(strings, STRING) | others)


_INT, _TIME, _STRINGS, _LABELS = Type("int"), Type("timestamp"), Type("list", (STRING,)), Type("map", (STRING, STRING))
_KIND = _record("GroupVersionKind", "group", "version", "kind")
_RESOURCE = _record("GroupVersionResource", "group", "version", "resource")
_REQUEST = _record(
    "AdmissionRequest",
    *("subResource", "requestSubResource", "name", "namespace", "operation"),
    kind=_KIND,
    requestKind=_KIND,
    resource=_RESOURCE,
    requestResource=_RESOURCE,
    userInfo=_record("UserInfo", "username", "uid", groups=_STRINGS, extra=Type("map", (STRING, _STRINGS))),
    dryRun=BOOL,
    options=DYN,
)
_CONDITION = _record("NamespaceCondition", "status", "type", "message", "reason", lastTransitionTime=_TIME)
_NAMESPACE = _record(
    "Namespace",
    metadata=_record(
        "NamespaceMetadata",
        *("name", "generateName", "namespace", "UID", "resourceVersion"),
        labels=_LABELS,
        annotations=_LABELS,
        creationTimestamp=_TIME,
        deletionTimestamp=_TIME,
        deletionGracePeriodSeconds=_INT,
        generation=_INT,
        finalizers=_STRINGS,
    ),
    spec=_record("NamespaceSpec", finalizers=_STRINGS),
    status=_record("NamespaceStatus", "phase", conditions=Type("list", (_CONDITION,))),
)
# An optional can't leave the runtime, so a variable's value travels as whether it is one, and a list of what it holds.
_PACK = "[{}\n].map(v, type(v) == type(optional.none()) ? [true, v.hasValue() ? [v.value()] : []] : [false, [v]])[0]"
_UNPACK = rf'[{VARIABLE}("\1")].map(k8s_v, k8s_v[0] ? k8s_v[1].first() : k8s_v[1][0])[0]'


def declarations(
    *, params: bool = False, authorizer: bool = True, variables: Mapping[str, Type] | None = None
) -> dict[str, Type]:
    """For `checking.check`. Only a policy has `params` or `variables`."""
    declared = {"object": DYN, "oldObject": DYN, "request": _REQUEST, "namespaceObject": _NAMESPACE}
    if params:
        declared["params"] = DYN
    if authorizer:
        declared["authorizer"] = Type(OPAQUE["Authorizer"])
        declared["authorizer.requestResource"] = Type(OPAQUE["ResourceCheck"])
    if variables is not None:
        declared["variables"] = _record("variables", **{name: _plain(found) for name, found in variables.items()})
    return declared


def _plain(found: Type) -> Type:
    """The server forgets the type of a variable that holds an optional, an object or one of its own types."""
    if found.name in ("list", "map"):
        return Type(found.name, tuple(map(_plain, found.parameters)))
    return found if found.name.isalpha() and found.name != "type" else DYN


class Evaluation:
    """Runs expressions on one request. Each of a policy's variables is evaluated once, when it is first needed."""

    def __init__(self, values: Json, allows: Callable[[Json], bool], variables: Iterable[Json] = ()) -> None:
        """`values` has `request`, and None for what is absent. `allows` answers what `authorizer` is asked."""
        self._values = engine.native(values) | {"authorizer": "{}", "k8s_resource": _question_of(values["request"])}
        self._absent = "|".join(name for name, value in values.items() if value is None)
        self._allows = allows
        self._sources = {variable["name"]: variable["expression"] for variable in variables}
        self._known: dict[str, Any] = {}

    def run(self, source: str) -> Any:
        """Raises `CelError` where the server's evaluation fails too."""
        return engine.run(_adapted(source, self._absent), self._values, self._variable, self._check)

    def _variable(self, name: str) -> Any:
        if name not in self._known:
            self._known[name] = CelError("it refers to itself")  # which it can, if two have the same name
            try:
                self._known[name] = self.run(_PACK.format(self._sources[name]))
            except CelError as error:
                self._known[name] = error
        if isinstance(known := self._known[name], CelError):
            raise ValueError(f'composited variable "{name}" fails to evaluate: {known}')
        return known

    def _check(self, question: str, verb: str) -> str:
        return json.dumps(self._allows(json.loads(question) | {"verb": verb}))


def _question_of(request: Json) -> str:
    about = {key.lower(): request.get(key, "") for key in ("namespace", "name", "subResource")}
    return json.dumps({"group": request["resource"]["group"], "resource": request["resource"]["resource"], **about})


@lru_cache(maxsize=4096)
def _adapted(source: str, absent: str) -> str:
    if replace_in_code(r"\.\s*reason\s*\(\s*\)", "", source) != source:
        raise NotSupported(f"kvtest's authorizer gives no reason() for a decision; use allowed(): {source!r:.200}")
    start = r"(?<![\w.])"
    source = replace_in_code(rf"{start}authorizer\s*\.\s*requestResource\b", "k8s_resource", source)
    source = replace_in_code(rf"{start}has\(\s*variables\s*\.\s*\w+\s*\)", "true", source)
    source = replace_in_code(rf"{start}variables\s*\.\s*(\w+)", _UNPACK, source)
    source = replace_in_code(rf"{start}variables\s*\.\s*\?\s*(\w+)", f"optional.of({_UNPACK})", source)
    # The server looks into null as it does into an empty map, and the runtime would fail.
    return replace_in_code(rf"{start}(?:{absent})(?=\s*[.\[])", "{}", source) if absent else source
