"""Deployment, and the kinds that count replicas for it: ReplicaSet and ReplicationController."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import (
    AGE,
    NAME,
    SELECTOR,
    column,
    containers,
    label_text,
    number,
    reads,
    shown,
)
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import restore_metadata
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Record, Scope, counts, dig, optional, required, section
from kvtest.fakes.apiserver.kinds.parts.syntax import AT_MOST_ALL, count_or_percent, magnitude
from kvtest.fakes.apiserver.kinds.pod.defaults import TEMPLATE_DEFAULTS
from kvtest.fakes.apiserver.kinds.workloads.workload import (
    TEMPLATE,
    Workload,
    long_running,
    ready_of_desired,
    rolling_by_default,
    selector_of,
    within_replicas,
)
from kvtest.schema.fields import Forbidden, Invalid, NotSupported, Required

_ROLLING = Record(optional("maxUnavailable", count_or_percent), optional("maxSurge", count_or_percent))


def _strategy(strategy: Json, path: str, scope: Scope) -> Problems:
    rolling = strategy.get("rollingUpdate")
    if strategy["type"] == "RollingUpdate":
        path, rolling = f"{path}.rollingUpdate", strategy["rollingUpdate"]
        yield from _ROLLING(rolling, path, scope)
        if not magnitude(rolling["maxUnavailable"]) and not magnitude(rolling["maxSurge"]):
            yield Invalid(f"{path}.maxUnavailable", rolling["maxUnavailable"], "may not be 0 when `maxSurge` is 0")
        yield from AT_MOST_ALL(rolling["maxUnavailable"], f"{path}.maxUnavailable", scope)
    elif strategy["type"] != "Recreate":
        yield NotSupported(path, strategy, ("Recreate", "RollingUpdate"))
    elif rolling is not None:
        yield Forbidden(f"{path}.rollingUpdate", "may not be specified when strategy `type` is 'Recreate'")


def _deadline(spec: Json, path: str, scope: Scope) -> Problems:
    if (deadline := spec["progressDeadlineSeconds"]) <= spec.get("minReadySeconds", 0):
        yield Invalid(f"{path}.progressDeadlineSeconds", deadline, "must be greater than minReadySeconds")


class Deployment(Workload):
    generation_fields = ("spec", "metadata.annotations")
    defaults = Defaults(
        spec=Defaults(
            TEMPLATE,
            rolling_by_default("strategy", maxUnavailable="25%", maxSurge="25%"),
            replicas=1,
            revisionHistoryLimit=10,
            progressDeadlineSeconds=600,
        )
    )
    initial_status = {}
    shape = section(
        "spec",
        counts("replicas"),
        selector_of("deployment"),
        long_running("ReplicaSet"),
        optional("strategy", _strategy),
        counts("minReadySeconds", "revisionHistoryLimit", "progressDeadlineSeconds"),
        _deadline,
    )
    status_shape = Record(
        counts("observedGeneration", "replicas", "updatedReplicas", "readyReplicas", "availableReplicas"),
        counts("unavailableReplicas", "collisionCount"),
        within_replicas("updatedReplicas", "readyReplicas", "availableReplicas"),
    )
    columns = (
        NAME,
        column("Ready", ready_of_desired),
        shown("Up-to-date", "status.updatedReplicas", 0),
        shown("Available", "status.availableReplicas", 0),
        AGE,
        *containers("spec.template"),
        SELECTOR,
    )

    def prepare_status(self, obj: Json, old: Json, context: WriteContext) -> None:
        super().prepare_status(obj, old, context)
        restore_metadata(obj, old, "labels")


_REPLICA_COLUMNS = (
    NAME,
    number("Desired", "spec.replicas"),
    number("Current", "status.replicas"),
    number("Ready", "status.readyReplicas"),
    AGE,
    *containers("spec.template"),
)


class ReplicaSet(Workload):
    defaults = Defaults(spec=Defaults(TEMPLATE, replicas=1))
    initial_status = {"replicas": 0}
    shape = section(
        "spec", counts("replicas", "minReadySeconds"), selector_of("deployment"), long_running("ReplicaSet")
    )
    status_shape = Record(
        counts("replicas", "fullyLabeledReplicas", "readyReplicas", "availableReplicas", "observedGeneration"),
        within_replicas("fullyLabeledReplicas", "readyReplicas", "availableReplicas"),
    )
    columns = (*_REPLICA_COLUMNS, SELECTOR)


def _borrow_labels(controller: Json) -> None:
    if pod_labels := dig(controller, "spec.template.metadata.labels"):
        controller["spec"].setdefault("selector", dict(pod_labels))
        controller["metadata"].setdefault("labels", dict(pod_labels))


_CONTROLLED_PODS = long_running("ReplicationController")


def _controlled_pods(spec: Json, path: str, scope: Scope) -> Problems:
    if "template" not in spec:
        yield Required(f"{path}.template")
    else:
        pod_labels = dig(spec, "template.metadata.labels")
        if not spec.get("selector", EMPTY).items() <= (pod_labels or EMPTY).items():
            yield Invalid(f"{path}.template.metadata.labels", pod_labels, "`selector` does not match template `labels`")
        yield from _CONTROLLED_PODS(spec | {"selector": {}}, path, scope)


class ReplicationController(ReplicaSet):
    defaults_metadata = True
    orphans_by_default = True
    defaults = Defaults(_borrow_labels, spec=Defaults(replicas=1, template=TEMPLATE_DEFAULTS))
    shape = section("spec", counts("minReadySeconds"), required("selector"), counts("replicas"), _controlled_pods)
    immutable = ()
    selectable = {"status.replicas": reads("status.replicas", "0")}
    columns = (*_REPLICA_COLUMNS, column("Selector", lambda obj: label_text(obj["spec"]["selector"]), wide=True))
