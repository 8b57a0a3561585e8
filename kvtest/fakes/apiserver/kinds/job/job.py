"""Job."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.selectors import Selector
from kvtest.api.syntax.times import parse_time
from kvtest.fakes.apiserver.kinds.job.spec import JOB_GATES, JOB_SPEC, job_warnings
from kvtest.fakes.apiserver.kinds.job.status import has_condition, job_status
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, SELECTOR, ago, column, containers, reads
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, if_empty
from kvtest.fakes.apiserver.kinds.parts.rules import Column, WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Problems,
    Record,
    Scope,
    dig,
    label_selector,
    required,
    section,
    unchanged,
    without,
)
from kvtest.fakes.apiserver.kinds.workloads.workload import TEMPLATE, Workload, selects_template
from kvtest.fakes.apiserver.storage.drafts import with_metadata
from kvtest.schema import names
from kvtest.schema.fields import Immutable, Invalid, Required

_UID, _NAME = "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"
_FIXED = ("completionMode", "podFailurePolicy", "backoffLimitPerIndex", "managedBy", "successPolicy")


def _dependent_defaults(spec: Json) -> None:
    if "parallelism" not in spec:
        spec.setdefault("completions", 1)
        spec["parallelism"] = 1
    spec.setdefault("backoffLimit", 2**31 - 1 if "backoffLimitPerIndex" in spec else 6)
    spec.setdefault("podReplacementPolicy", "Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed")


def _borrow_labels(job: Json) -> None:
    """A job with no labels shares its template's, and so gains those that are generated later."""
    if pod_labels := dig(job, "spec.template.metadata.labels"):
        job["metadata"].setdefault("labels", pod_labels)


def _generated_labels(job: Json) -> dict[str, str]:
    name, uid = job["metadata"].get("name", ""), job["metadata"].get("uid", "")
    return {"controller-uid": uid, "job-name": name, _UID: uid, _NAME: name}


def _generated_selector(job: Json, path: str, scope: Scope) -> Problems:
    spec, expected = job["spec"], _generated_labels(job)
    if spec["manualSelector"] or "selector" not in spec:
        return
    pod_labels = dig(spec, "template.metadata.labels", EMPTY)
    for key, value in expected.items():
        if key not in pod_labels:
            yield Required(f"spec.template.metadata.labels[{key}]", f"must be '{value}'")
        elif pod_labels[key] != value:
            yield Invalid(f"spec.template.metadata.labels[{key}]", pod_labels, f"must be '{value}'")
    if not any(label_selector(spec["selector"], "", scope)) and not Selector.from_json(spec["selector"]).matches(
        expected
    ):
        yield Invalid("spec.selector", spec["selector"], "`selector` not auto-generated")


def _selects_template(spec: Json, path: str, scope: Scope) -> Problems:
    return (problem for problem in selects_template(spec, path, scope) if not problem.path.endswith(".selector"))


def _hostnames(job: Json, path: str, scope: Scope) -> Problems:
    name, spec = job["metadata"].get("name", ""), job["spec"]
    last = f"{name}-{spec.get('completions', 0) - 1}"
    if spec["completionMode"] == "Indexed" and spec.get("completions", 0) > 0 and names.dns_label(last):
        yield Invalid("metadata.name", name, f"will not able to create pod with invalid DNS label: {last}")


def _apart_from_placement(template: Json) -> Json:
    spec = without(template["spec"], "nodeSelector", "tolerations", "schedulingGates")
    return spec | {"affinity": without(spec.get("affinity", EMPTY), "nodeAffinity")}


def _state(job: Json) -> str:
    for name in ("Complete", "Failed", "Terminating", "Suspended", "FailureTarget", "SuccessCriteriaMet"):
        if job["metadata"].get("deletionTimestamp") if name == "Terminating" else has_condition(job, name):
            return name
    return "Running"


def _completions(job: Json) -> str:
    spec, succeeded = job["spec"], dig(job, "status.succeeded", 0)
    if "completions" in spec:
        return f"{succeeded}/{spec['completions']}"
    return f"{succeeded}/1 of {spec['parallelism']}" if spec["parallelism"] > 1 else f"{succeeded}/1"


def _duration(job: Json, now: float) -> str:
    started, ended = dig(job, "status.startTime"), dig(job, "status.completionTime")
    return ago(started, parse_time(ended) if ended else now) if started else ""


class Job(Workload):
    defaults_metadata = True
    orphans_by_default = True
    defaults = Defaults(
        _borrow_labels,
        spec=Defaults(
            TEMPLATE,
            _dependent_defaults,
            completionMode="NonIndexed",
            suspend=False,
            manualSelector=False,
            podFailurePolicy=Defaults(rules=Defaults(onPodConditions=Defaults(if_empty(status="True")))),
        ),
    )
    gates = {"spec": JOB_GATES}
    initial_status = {}
    shape = Record(
        _generated_selector,
        section("spec", JOB_SPEC, required("selector", label_selector), _selects_template),
        _hostnames,
    )
    immutable = ()
    selectable = {"status.successful": reads("status.succeeded", "0")}
    columns = (
        NAME,
        column("Status", _state)._replace(since=30),
        column("Completions", _completions),
        Column("Duration", _duration),
        AGE,
        *containers("spec.template"),
        SELECTOR,
    )

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        shared = obj["metadata"].get("labels") is dig(obj, "spec.template.metadata.labels")
        super().prepare_create(obj, context)
        if obj["spec"]["manualSelector"]:
            return
        template = editable(obj, "spec", "template", "metadata")
        template["labels"] = pod_labels = dict(sorted((_generated_labels(obj) | template.get("labels", {})).items()))
        editable(obj, "spec", "selector", "matchLabels").setdefault(_UID, obj["metadata"]["uid"])
        if shared and "labels" in obj["metadata"]:
            obj["metadata"]["labels"] = pod_labels

    def read_back(self, obj: Json) -> Json:
        if "labels" in obj["metadata"] or not (pod_labels := dig(obj, "spec.template.metadata.labels")):
            return obj
        return with_metadata(obj, labels=pod_labels)

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        spec, before = obj["spec"], old["spec"]
        if (completions := spec.get("completions")) != before.get("completions"):
            if spec["completionMode"] != "Indexed":
                yield Immutable("spec.completions", completions)
            elif completions not in (None, spec["parallelism"]):
                yield Invalid("spec.completions", completions, "can only be modified in tandem with spec.parallelism")
        yield from unchanged(obj, old, "spec.selector")
        template, previous = spec["template"], before["template"]
        if before["suspend"] and "startTime" not in old["status"]:  # it has never run, so it may still be steered
            template, previous = _apart_from_placement(template), _apart_from_placement(previous)
        if template != previous:
            yield Immutable("spec.template", spec["template"])
        yield from unchanged(obj, old, *(f"spec.{key}" for key in _FIXED))

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        yield from super().warnings(obj, old, context)
        if old is None or obj["spec"] != old["spec"]:
            yield from job_warnings(obj["spec"], "spec")

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        return job_status(obj, old, Scope(context.minor))
