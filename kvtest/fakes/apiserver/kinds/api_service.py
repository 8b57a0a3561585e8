"""APIService. It is stored, but no request is passed on to its service."""

from __future__ import annotations

import base64

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Scope,
    always,
    dig,
    holds,
    optional,
    required,
    section,
    text,
)
from kvtest.schema import names
from kvtest.schema.fields import Invalid


def _named_for_its_version(service: Json, path: str, scope: Scope) -> Problems:
    name, wanted = (
        service["metadata"].get("name", ""),
        f"{dig(service, 'spec.version', '')}.{dig(service, 'spec.group', '')}",
    )
    if name != wanted:
        yield Invalid("metadata.name", name, f'must be `spec.version+"."+spec.group`: "{wanted}"')


def _trust(spec: Json, path: str, scope: Scope) -> Problems:
    if "caBundle" in spec and "service" not in spec:
        size = f"{len(base64.b64decode(spec['caBundle']))} bytes"
        yield Invalid(f"{path}.caBundle", size, "local APIServices may not have a caBundle")
    if spec.get("insecureSkipTLSVerify") and "service" not in spec:
        yield Invalid(f"{path}.insecureSkipTLSVerify", True, "local APIServices may not have insecureSkipTLSVerify")
    elif spec.get("insecureSkipTLSVerify") and "caBundle" in spec:
        yield Invalid(f"{path}.insecureSkipTLSVerify", True, "may not be true if caBundle is present")


def _service(obj: Json) -> str:
    return "{namespace}/{name}".format_map(service) if (service := obj["spec"].get("service")) else "Local"


def _available(obj: Json) -> str:
    for condition in dig(obj, "status.conditions", ()):
        if condition["type"] == "Available":
            is_plain = condition["status"] == "True" or "reason" not in condition
            return str(condition["status"]) if is_plain else "{status} ({reason})".format_map(condition)
    return "Unknown"


_PORT = holds(lambda port: 1 <= port <= 65535, "port is not valid: must be between 1 and 65535, inclusive")


class APIService(Kind):
    unconditional_update = False
    defaults = Defaults(spec=Defaults(service=Defaults(port=443)))
    shape = Record(
        _named_for_its_version,
        section(
            "spec",
            optional("group", DNS_SUBDOMAIN),
            always("version", text(names.dns_1035_label)),
            always(
                "groupPriorityMinimum", holds(lambda n: 0 < n <= 20000, "must be positive and less than 20000"), zero=0
            ),
            always("versionPriority", holds(lambda n: 0 < n <= 1000, "must be positive and less than 1000"), zero=0),
            section("service", required("namespace"), required("name"), optional("port", _PORT)),
            _trust,
        ),
    )
    columns = (NAME, column("Service", _service), column("Available", _available), AGE)

    def name_rule(self, name: str) -> tuple[str, ...]:
        return names.path_segment(name)
