"""Validation of a container's environment, and of the references to its own pod that volumes share."""

from __future__ import annotations

import re

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.resources import COMPUTE, is_huge_pages
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Rule,
    Scope,
    always,
    each,
    holds,
    optional,
    required,
    since,
    text,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import config_key, pattern
from kvtest.schema import names
from kvtest.schema.fields import Invalid, NotSupported, Required

_IDENTITY = ("metadata.name", "metadata.namespace", "metadata.uid")
_PLACEMENT = (
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
)
_MAPS = ("metadata.annotations", "metadata.labels")
_KNOWN = (*_IDENTITY, *_PLACEMENT, *_MAPS, "spec.restartPolicy", "spec.schedulerName", "status.phase")
_RESOURCES = sorted(f"{bound}.{name}" for bound in ("limits", "requests") for name in COMPUTE)
_BYTE_UNITS = ("1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei")


def _field_ref(*allowed: str) -> Rule:
    def check(reference: Json, path: str, scope: Scope) -> Problems:
        field, version, where = reference.get("fieldPath", ""), reference["apiVersion"], f"{path}.fieldPath"
        subscript = re.fullmatch(r"(.+?)\['(.*)'\]", field)
        if not field:
            yield Required(where)
        elif version != "v1":
            yield Invalid(where, field, f"error converting fieldPath: unsupported pod version: {version}")
        elif subscript and subscript[1] in _MAPS:
            key = subscript[2].lower() if subscript[1] == "metadata.annotations" else subscript[2]
            yield from (Invalid(path, subscript[2], complaint) for complaint in names.qualified_name(key))
        elif subscript:
            yield Invalid(where, field, f"error converting fieldPath: field label does not support subscript: {field}")
        elif field not in _KNOWN and field != "spec.host":
            yield Invalid(where, field, f"error converting fieldPath: field label not supported: {field}")
        elif field not in allowed and not (field == "spec.host" and "spec.nodeName" in allowed):
            yield NotSupported(where, field, allowed)

    return check


def resource_ref(reference: Json, path: str, scope: Scope) -> Problems:
    resource, divisor = reference.get("resource", ""), reference.get("divisor", "0")
    bound, _, name = resource.partition(".")
    if not resource:
        yield Required(f"{path}.resource")
    elif resource not in _RESOURCES and not (bound in ("limits", "requests") and is_huge_pages(name)):
        yield NotSupported(f"{path}.resource", resource, _RESOURCES)
    elif name == "cpu" and divisor not in ("0", "1m", "1"):
        yield Invalid(f"{path}.divisor", resource, "only divisor's values 1m and 1 are supported with the cpu resource")
    elif name != "cpu" and divisor not in ("0", *_BYTE_UNITS):
        what = {"memory": "memory", "ephemeral-storage": "local ephemeral storage"}.get(name, "hugepages")
        complaint = f"only divisor's values {', '.join(_BYTE_UNITS)} are supported with the {what} resource"
        yield Invalid(f"{path}.divisor", resource, complaint)


VOLUME_FIELD_REF = _field_ref(*_MAPS, *_IDENTITY)
_KEY_REF = Record(always("name", DNS_SUBDOMAIN), required("key", text(config_key)))
_VALUE_FROM = Record(
    optional("fieldRef", _field_ref(*_IDENTITY, *_PLACEMENT)),
    optional("resourceFieldRef", resource_ref),
    optional("configMapKeyRef", _KEY_REF),
    optional("secretKeyRef", _KEY_REF),
)
_RELAXED_NAME = holds(
    lambda name: name.isascii() and name.isprintable() and "=" not in name,
    "a valid environment variable name must consist only of printable ASCII characters other than '='",
)
_STRICT_NAME = pattern(
    "[-._a-zA-Z][-._a-zA-Z0-9]*",
    "a valid environment variable name must consist of alphabetic characters, digits, '_', '-', or '.', "
    "and must not start with a digit",
    *("my.env-name", "MY_ENV.NAME", "MyEnvName1"),
)
_NAME = since(32, _RELAXED_NAME, before=text(_STRICT_NAME))


def _one_value(variable: Json, path: str, scope: Scope) -> Problems:
    if (sources := variable.get("valueFrom")) is None:
        return
    path = f"{path}.valueFrom"
    if not sources:
        yield Invalid(
            path, "", "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`"
        )
    elif variable.get("value"):
        yield Invalid(path, "", "may not be specified when `value` is not empty")
    elif len(sources) > 1:
        yield Invalid(path, "", "may not have more than one field specified at a time")


def _one_source(source: Json, path: str, scope: Scope) -> Problems:
    whole_list = path.rpartition("[")[0]
    if "configMapRef" not in source and "secretRef" not in source:
        yield Invalid(whole_list, "", "must specify one of: `configMapRef` or `secretRef`")
    elif "configMapRef" in source and "secretRef" in source:
        yield Invalid(whole_list, "", "may not have more than one field specified at a time")


_SOURCE = Record(required("name", DNS_SUBDOMAIN))
ENV = each(Record(required("name", _NAME), optional("valueFrom", _VALUE_FROM), _one_value))
ENV_FROM = each(
    Record(optional("prefix", _NAME), optional("configMapRef", _SOURCE), optional("secretRef", _SOURCE), _one_source)
)
