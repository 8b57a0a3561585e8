"""What the kinds that keep pods running from a template have in common."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

from kvtest.api.frozen import Json
from kvtest.api.syntax.selectors import Selector
from kvtest.fakes.apiserver.kinds.parts.defaults import NOT_YET, Defaults, Filler, Gates, inside
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Field,
    Problems,
    Record,
    Rule,
    Scope,
    dig,
    forbidden,
    label_selector,
    one_of,
    optional,
    required,
)
from kvtest.fakes.apiserver.kinds.pod.defaults import TEMPLATE_DEFAULTS, TEMPLATE_GATES
from kvtest.fakes.apiserver.kinds.pod.spec import pod_template
from kvtest.fakes.apiserver.kinds.pod.warnings import name_warnings, pod_warnings
from kvtest.schema.fields import Invalid

TEMPLATE = inside("template", TEMPLATE_DEFAULTS)


class Workload(Kind):
    generation_fields: ClassVar[tuple[str, ...]] = ("spec",)
    gates: ClassVar[Gates] = {"spec": {"template": TEMPLATE_GATES}, "status": {"terminatingReplicas": NOT_YET}}
    immutable: ClassVar[tuple[str, ...]] = ("spec.selector",)
    template: ClassVar[str] = "spec.template"
    names_its_pods: ClassVar[bool] = True

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        if old is None and self.names_its_pods:
            yield from name_warnings(obj)
        if old is None or obj.get("spec") != old.get("spec"):
            yield from pod_warnings(dig(obj, self.template), f"{self.template}.", context.minor)

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        yield from super().validate_status(obj, old, context)
        collisions, before = dig(obj, "status.collisionCount"), dig(old, "status.collisionCount")
        if before is not None and (collisions is None or collisions < before):
            yield Invalid("status.collisionCount", collisions or 0, "cannot be decremented")


def selector_of(noun: str) -> Field:
    def selects_something(selector: Json, path: str, scope: Scope) -> Problems:
        if not selector:
            yield Invalid(path, selector, f"empty selector is invalid for {noun}")

    return required("selector", label_selector, selects_something)


def selects_template(spec: Json, path: str, scope: Scope) -> Problems:
    selector, pod_labels = spec.get("selector"), dig(spec, "template.metadata.labels")
    try:
        if selector is None or not Selector.from_json(selector).matches(pod_labels):
            yield Invalid(f"{path}.template.metadata.labels", pod_labels, "`selector` does not match template `labels`")
    except ValueError:
        yield Invalid(f"{path}.selector", selector, "invalid label selector")


def long_running(noun: str) -> Rule:
    """The rule for a spec whose selector picks its own template's pods, which never end."""
    never_ends = Record(
        optional("restartPolicy", one_of("Always")),
        optional("activeDeadlineSeconds", forbidden(f"activeDeadlineSeconds in {noun} is not Supported")),
    )

    def check(spec: Json, path: str, scope: Scope) -> Problems:
        yield from (mismatches := list(selects_template(spec, path, scope)))
        if not any(problem.path.endswith(".selector") for problem in mismatches):
            yield from pod_template(spec["template"], f"{path}.template", scope)
            yield from never_ends(spec["template"]["spec"], f"{path}.template.spec", scope)

    return check


def within_replicas(*keys: str, ready: str = "readyReplicas") -> Rule:
    """The rule for a status none of whose `keys` exceeds its replicas, with no more available than ready."""

    def check(status: Json, path: str, scope: Scope) -> Problems:
        for key in keys:
            if status.get(key, 0) > status.get("replicas", 0):
                yield Invalid(f"{path}.{key}", status.get(key, 0), "cannot be greater than status.replicas")
        if (available := status.get("availableReplicas", 0)) > status.get("readyReplicas", 0):
            yield Invalid(f"{path}.availableReplicas", available, f"cannot be greater than {ready}")

    return check


def rolling_by_default(key: str, **values: Any) -> Filler:
    """Defaults for the strategy at `key`, which is a rolling update unless it says otherwise."""
    fill = inside("rollingUpdate", Defaults(**values))

    def fill_if_rolling(strategy: Json) -> None:
        if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate":
            fill(strategy)

    return inside(key, fill_if_rolling)


def ready_of_desired(obj: Json) -> str:
    return f"{dig(obj, 'status.readyReplicas', 0)}/{obj['spec']['replicas']}"
