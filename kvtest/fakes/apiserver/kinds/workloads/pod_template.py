"""PodTemplates, the objects of that kind. The rules of any template are in `pod/`."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import NAME, column, containers, label_text
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Record,
    dig,
    optional,
)
from kvtest.fakes.apiserver.kinds.pod.defaults import TEMPLATE_GATES
from kvtest.fakes.apiserver.kinds.pod.spec import pod_template
from kvtest.fakes.apiserver.kinds.pod.warnings import pod_warnings
from kvtest.fakes.apiserver.kinds.workloads.workload import TEMPLATE


class PodTemplate(Kind):
    returns_deleted = True
    generation_fields = ("template",)
    defaults = Defaults(TEMPLATE)
    gates = {"template": TEMPLATE_GATES}
    shape = Record(optional("template", pod_template))
    columns = (
        NAME,
        *containers("template", wide=False),
        column("Pod Labels", lambda obj: label_text(dig(obj, "template.metadata.labels"))),
    )

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        if old is None or obj["template"] != old["template"]:
            yield from pod_warnings(obj["template"], "template.", context.minor)
