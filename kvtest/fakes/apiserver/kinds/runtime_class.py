"""RuntimeClasses."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, shown
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    Problems,
    Record,
    Scope,
    always,
    as_struct,
    labels,
    optional,
    section,
)
from kvtest.fakes.apiserver.kinds.pod.scheduling import toleration
from kvtest.fakes.apiserver.kinds.pod.spec import overhead
from kvtest.schema.fields import Duplicate


def _overhead(fixed: Json, path: str, scope: Scope) -> Problems:
    return overhead(fixed.get("podFixed", {}), path, scope)


def _tolerations(entries: list[Json], path: str, scope: Scope) -> Problems:
    seen = set()
    for index, entry in enumerate(entries):
        yield from toleration(entry, f"{path}.tolerations[{index}]", scope)
        if (identity := tuple(map(entry.get, ("key", "operator", "value", "effect")))) in seen:
            shown = as_struct(entry, Key="", Operator="", Value="", Effect="", TolerationSeconds=None)
            yield Duplicate(f"{path}[{index}]", shown)
        seen.add(identity)


class RuntimeClass(Kind):
    create_on_update = True
    unconditional_update = False
    shape = Record(
        always("handler", DNS_LABEL),
        optional("overhead", _overhead),
        section("scheduling", optional("nodeSelector", labels), optional("tolerations", _tolerations)),
    )
    immutable = ("handler",)
    columns = (NAME, shown("Handler", "handler"), AGE)
