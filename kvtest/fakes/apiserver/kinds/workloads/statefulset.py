"""StatefulSet."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json, thaw
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, containers
from kvtest.fakes.apiserver.kinds.parts.claim_spec import CLAIM_SPEC, claim_warnings
from kvtest.fakes.apiserver.kinds.parts.defaults import NOT_YET, Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    Problems,
    Record,
    Scope,
    counts,
    dig,
    each,
    holds,
    one_of,
    optional,
    section,
    since,
    unless_empty,
    without,
)
from kvtest.fakes.apiserver.kinds.pod.defaults import TEMPLATE_GATES
from kvtest.fakes.apiserver.kinds.storage.claim import CLAIM_OBJECT_DEFAULTS
from kvtest.fakes.apiserver.kinds.workloads.workload import (
    TEMPLATE,
    Workload,
    long_running,
    ready_of_desired,
    selector_of,
    within_replicas,
)
from kvtest.schema import names
from kvtest.schema.fields import FieldError, Forbidden, Invalid

_MUTABLE = (
    *("replicas", "ordinals", "template", "updateStrategy", "revisionHistoryLimit"),
    *("persistentVolumeClaimRetentionPolicy", "minReadySeconds"),
)
_ROLLING = counts("partition")
_RETENTION = one_of("Retain", "Delete")
_PODS = long_running("StatefulSet")


def _default_strategy(strategy: Json) -> None:
    if "type" not in strategy:
        strategy["type"] = "RollingUpdate"
        strategy.setdefault("rollingUpdate", {})
    if strategy["type"] == "RollingUpdate" and "rollingUpdate" in strategy:
        strategy["rollingUpdate"].setdefault("partition", 0)


def _typed(claim: Json) -> None:
    claim.update(apiVersion="v1", kind="PersistentVolumeClaim")


def _drop_empty_requests(claim: Json) -> None:
    """Before 1.34 a template that asks for nothing is stored."""
    if dig(claim, "spec.resources.requests") == {}:
        del claim["spec"]["resources"]["requests"]


def _strategy(strategy: Json, path: str, scope: Scope) -> Problems:
    if strategy["type"] == "RollingUpdate":
        yield from _ROLLING(strategy.get("rollingUpdate", EMPTY), f"{path}.rollingUpdate", scope)
    elif strategy["type"] != "OnDelete":
        yield Invalid(path, strategy, "must be 'RollingUpdate' or 'OnDelete'")
    elif "rollingUpdate" in strategy:
        yield Invalid(
            f"{path}.rollingUpdate", strategy["rollingUpdate"], "only allowed for updateStrategy 'RollingUpdate'"
        )


def _was_always_checked(problem: FieldError) -> bool:
    return ".template.spec." not in problem.path or problem.detail.endswith(('values: "Always"', "is not Supported"))


def _pods(spec: Json, path: str, scope: Scope) -> Problems:
    """Each claim template stands for a volume. Before 1.34, little of a template is checked."""
    claimed = dict.fromkeys(dig(claim, "metadata.name", "") for claim in spec.get("volumeClaimTemplates", ()))
    template = thaw(spec["template"])
    own = [volume for volume in template["spec"].get("volumes", ()) if volume.get("name") not in claimed]
    template["spec"]["volumes"] = [
        *({"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claimed),
        *own,
    ]
    for problem in _PODS(spec | {"template": template}, path, scope):
        if problem.path.endswith(".selector"):
            yield problem._replace(detail="")
        elif scope.minor >= 34 or _was_always_checked(problem):
            yield problem


class StatefulSet(Workload):
    names_its_pods = False
    defaults = Defaults(
        spec=Defaults(
            TEMPLATE,
            inside("updateStrategy", _default_strategy),
            inside("persistentVolumeClaimRetentionPolicy", Defaults(whenDeleted="Retain", whenScaled="Retain")),
            replicas=1,
            podManagementPolicy="OrderedReady",
            revisionHistoryLimit=10,
            volumeClaimTemplates=Defaults(_typed, _drop_empty_requests, CLAIM_OBJECT_DEFAULTS),
        )
    )
    gates = {"spec": {"template": TEMPLATE_GATES, "updateStrategy": {"rollingUpdate": {"maxUnavailable": NOT_YET}}}}
    initial_status = {"replicas": 0, "availableReplicas": 0}
    shape = section(
        "spec",
        optional(
            "podManagementPolicy",
            holds(lambda policy: policy in ("OrderedReady", "Parallel"), "must be 'OrderedReady' or 'Parallel'"),
        ),
        optional("updateStrategy", _strategy),
        optional(
            "persistentVolumeClaimRetentionPolicy",
            Record(optional("whenDeleted", _RETENTION), optional("whenScaled", _RETENTION)),
        ),
        counts("replicas", "minReadySeconds"),
        optional("ordinals", counts("start")),
        selector_of("statefulset"),
        _pods,
    )
    status_shape = Record(
        counts("replicas", "readyReplicas", "currentReplicas", "updatedReplicas", "availableReplicas"),
        counts("observedGeneration", "collisionCount"),
        within_replicas(
            "readyReplicas", "currentReplicas", "updatedReplicas", "availableReplicas", ready="status.readyReplicas"
        ),
    )
    immutable = ()
    columns = (NAME, column("Ready", ready_of_desired), AGE, *containers("spec.template"))

    def name_rule(self, name: str) -> tuple[str, ...]:
        return names.dns_label(name)

    def validate_create(self, obj: Json, context: WriteContext) -> Problems:
        scope = Scope(context.minor)
        yield from _AT_CREATION(obj, "", scope)
        yield from self.shape(obj, "", scope)

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        yield from super().warnings(obj, old, context)
        for index, claim in enumerate(obj["spec"].get("volumeClaimTemplates", ())):
            yield from claim_warnings(claim["spec"], f"spec.volumeClaimTemplates[{index}]")
        if obj["spec"]["revisionHistoryLimit"] < 0 and context.minor >= 33:
            advice = "a negative value retains all historical revisions; a value >= 0 is recommended"
            yield f"spec.revisionHistoryLimit: {advice}"

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        def mutable_since(minor: int) -> list[str]:
            return [key for key in _MUTABLE if key != "revisionHistoryLimit" or context.minor >= minor]

        mutable, admitted = mutable_since(31), mutable_since(33)  # the message lagged behind the rule
        if without(obj["spec"], *mutable) != without(old["spec"], *mutable):
            listed = ", ".join(f"'{key}'" for key in admitted[:-1])
            yield Forbidden(
                "spec", f"updates to statefulset spec for fields other than {listed} and '{admitted[-1]}' are forbidden"
            )


_AT_CREATION = section(
    "spec",
    optional("volumeClaimTemplates", since(34, each(Record(optional("spec", CLAIM_SPEC))))),
    optional("serviceName", since(33, unless_empty(DNS_LABEL))),
)
