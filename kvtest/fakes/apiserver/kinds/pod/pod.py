"""Pod."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json, thaw
from kvtest.api.syntax.times import format_time
from kvtest.fakes.apiserver.kinds.parts.advice import sloppy_ips
from kvtest.fakes.apiserver.kinds.parts.cells import reads
from kvtest.fakes.apiserver.kinds.parts.defaults import NOT_YET, Gates
from kvtest.fakes.apiserver.kinds.parts.kind import Kind, restore_metadata
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Scope, dig, without
from kvtest.fakes.apiserver.kinds.pod import admission, changes, compute
from kvtest.fakes.apiserver.kinds.pod.app_armor import adopt_annotations, mismatched_profiles, write_annotations
from kvtest.fakes.apiserver.kinds.pod.columns import COLUMNS
from kvtest.fakes.apiserver.kinds.pod.defaults import SPEC_DEFAULTS, gated_spec
from kvtest.fakes.apiserver.kinds.pod.scheduling import PREFERRED, REQUIRED
from kvtest.fakes.apiserver.kinds.pod.security import pod_annotations
from kvtest.fakes.apiserver.kinds.pod.spec import pod_spec
from kvtest.fakes.apiserver.kinds.pod.warnings import name_warnings, pod_warnings
from kvtest.schema import names
from kvtest.schema.fields import Forbidden, Invalid, quote

_CONTAINER_STATUS_GATES: Gates = {
    "resources": 33,
    "allocatedResources": 33,
    "allocatedResourcesStatus": NOT_YET,
    "stopSignal": NOT_YET,
    "user": 33,
    "volumeMounts": 31,
}
_STATUS_GATES: Gates = {
    "observedGeneration": 34,
    "conditions": {"observedGeneration": 34},
    "resize": 33,
    "resourceClaimStatuses": 34,
    "extendedResourceClaimStatus": NOT_YET,
    "containerStatuses": _CONTAINER_STATUS_GATES,
    "initContainerStatuses": _CONTAINER_STATUS_GATES,
    "ephemeralContainerStatuses": _CONTAINER_STATUS_GATES,
}
_SELECTABLE = (
    *("spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName"),
    *("status.phase", "status.podIP", "status.nominatedNodeName"),
)


class Pod(Kind):
    sees_initial_status = True
    returns_deleted = True
    generation_fields = ("spec",)
    gates = {"spec": gated_spec, "status": _STATUS_GATES}
    columns = COLUMNS
    selectable = {path: reads(path) for path in _SELECTABLE} | {
        "spec.host": reads("spec.nodeName"),
        "spec.hostNetwork": reads("spec.hostNetwork", "false"),
        "status.podIPs": lambda pod: "",  # accepted, yet never filled in
    }

    def has_generation(self, minor: int) -> bool:
        return minor >= 33

    def default(self, obj: Json, context: WriteContext) -> None:
        spec = obj.setdefault("spec", {})
        SPEC_DEFAULTS(spec)
        spec.setdefault("enableServiceLinks", True)
        compute.default_requests(spec)
        if "resources" in spec and context.minor >= 34:
            compute.default_pod_requests(spec)
        if spec["terminationGracePeriodSeconds"] < 0:
            spec["terminationGracePeriodSeconds"] = 1
        if spec.get("hostNetwork"):
            _expose_ports(spec)
        if status := obj.get("status"):
            pair_up(status, "podIP", "podIPs")

    def admit(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        if not context.subresource:
            admission.admit(obj, old, context)

    def vet(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        if old is None and "overhead" in obj["spec"] and context.flags.enables("RuntimeClass"):
            admission.vet_overhead(obj, context)

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        super().prepare_create(obj, context)
        spec = obj["spec"]
        # A class that came with the pod is believed, though the rest of its status is not.
        obj["status"] = {"phase": "Pending", "qosClass": dig(obj, "status.qosClass") or compute.qos_class(spec)}
        if "schedulingGates" in spec:
            obj["status"]["conditions"] = [_gated_condition(context)]
        if "affinity" in spec or "topologySpreadConstraints" in spec:
            obj["spec"] = _with_label_keys_resolved(thaw(spec), obj["metadata"].get("labels", EMPTY), context.minor)
        if "annotations" in obj["metadata"] and context.minor >= 30:
            adopt_annotations(obj, context)
        if 30 <= context.minor < 34:
            write_annotations(obj)

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        if context.subresource in ("ephemeralcontainers", "resize"):
            wanted, metadata = obj["spec"], obj["metadata"]
            obj["metadata"] = {**old["metadata"], **{k: metadata[k] for k in ("managedFields",) if k in metadata}}
            obj["spec"] = (_resized if context.subresource == "resize" else _debugged)(old["spec"], wanted)
        super().prepare_update(obj, old, context)

    def prepare_status(self, obj: Json, old: Json, context: WriteContext) -> None:
        super().prepare_status(obj, old, context)
        # Old kubelets mangled owners, so a status write cannot touch them.
        restore_metadata(obj, old, "ownerReferences")
        for key, minor in (("qosClass", 32), ("observedGeneration", 33)):
            if context.minor >= minor and key in old["status"] and key not in obj.get("status", EMPTY):
                editable(obj, "status")[key] = old["status"][key]

    def validate_create(self, obj: Json, context: WriteContext) -> Problems:
        spec = obj["spec"]
        yield from _whole_pod(obj, Scope(context.minor))
        if "ephemeralContainers" in spec:
            yield Forbidden("spec.ephemeralContainers", "cannot be set on create")
        if "nodeName" in spec and "schedulingGates" in spec:
            yield Forbidden("spec.nodeName", "cannot be set until all schedulingGates have been cleared")
        if "annotations" in obj["metadata"]:
            yield from mismatched_profiles(obj)

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        spec, scope = obj["spec"], Scope(context.minor)
        if spec == old["spec"]:
            yield from _annotations(obj, old, scope)
            return
        yield from _whole_pod(obj, scope)
        yield from changes.annotation_changes(*(each["metadata"].get("annotations", {}) for each in (obj, old)))
        if context.subresource == "ephemeralcontainers":
            yield from changes.ephemeral_changes(spec, old["spec"])
        elif context.subresource == "resize":
            yield from changes.resize_changes(spec, old["spec"])
        else:
            yield from changes.spec_changes(spec, old["spec"], scope)

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        yield from _annotations(obj, old, Scope(context.minor))
        yield from changes.status_changes(obj, old, Scope(context.minor))

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        if old is None:
            yield from name_warnings(obj, "the Pod's hostname")
            yield from pod_warnings(obj, "", context.minor)

    def status_warnings(self, obj: Json, context: WriteContext) -> Iterator[str]:
        return sloppy_ips(obj, context.minor, "status.podIPs.*.ip", "status.hostIPs.*.ip")

    def grace_period(self, obj: Json, requested: int | None) -> int:
        if "nodeName" not in obj["spec"] or obj["status"].get("phase") in ("Succeeded", "Failed"):
            return 0
        seconds: int = obj["spec"]["terminationGracePeriodSeconds"] if requested is None else requested
        return 1 if seconds < 0 else seconds


def pair_up(status: Json, single: str, plural: str) -> None:
    """Make the one address and the list of them agree. The older, single field wins."""
    listed = status.get(plural)
    if single in status and not (listed and listed[0].get("ip") == status[single]):
        status[plural] = [{"ip": status[single]}]
    elif listed and listed[0].get("ip"):
        status[single] = listed[0]["ip"]


def _expose_ports(spec: Json) -> None:
    for container in (*(spec.get("containers") or ()), *spec.get("initContainers", ())):
        for port in container.get("ports", ()):
            if port.get("containerPort"):
                port.setdefault("hostPort", port["containerPort"])


def _gated_condition(context: WriteContext) -> Json:
    return {
        "type": "PodScheduled",
        "status": "False",
        "lastProbeTime": None,
        "lastTransitionTime": format_time(context.now) if context.minor >= 31 else None,
        "reason": "SchedulingGated",
        "message": "Scheduling is blocked due to non-empty scheduling gates",
    }


def _with_label_keys_resolved(spec: Json, labels: Json, minor: int) -> Json:
    """`spec`, with each `matchLabelKeys` written into its selector as this pod's own values."""
    terms = list(spec.get("topologySpreadConstraints", ())) if minor >= 34 else []
    for side in ("podAffinity", "podAntiAffinity"):
        terms += dig(spec, f"affinity.{side}.{REQUIRED}", ())
        terms += [each.get("podAffinityTerm", EMPTY) for each in dig(spec, f"affinity.{side}.{PREFERRED}", ())]
    for term in terms:
        for field, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")):
            added = [
                {"key": key, "operator": operator, "values": [labels[key]]}
                for key in term.get(field, ())
                if key in labels
            ]
            if added and "labelSelector" in term:
                term["labelSelector"].setdefault("matchExpressions", []).extend(added)
    return spec


def _debugged(spec: Json, wanted: Json) -> Json:
    return without(spec, "ephemeralContainers") | {
        key: wanted[key] for key in ("ephemeralContainers",) if key in wanted
    }


def _resized(spec: Json, wanted: Json) -> Json:
    resized = dict(spec)
    for key in ("containers", "initContainers"):
        before, after = spec.get(key, []), wanted.get(key) or []
        if [each.get("name") for each in before] != [each.get("name") for each in after]:
            return wanted  # for validation to refuse
        if before:
            sizes = [{name: each[name] for name in ("resources", "resizePolicy") if name in each} for each in after]
            resized[key] = [without(each, "resizePolicy") | size for each, size in zip(before, sizes, strict=True)]
    return resized


def _annotations(pod: Json, old: Json, scope: Scope) -> Problems:
    new, previous = pod["metadata"].get("annotations", EMPTY), old["metadata"].get("annotations", EMPTY)
    if new != previous:
        yield from pod_annotations(new, pod["spec"], "metadata.annotations", scope)
        yield from changes.annotation_changes(new, previous)


def _whole_pod(pod: Json, scope: Scope) -> Problems:
    """The rules for a spec, and those that only a real pod is held to."""
    spec = pod["spec"]
    if annotations := pod["metadata"].get("annotations"):
        yield from pod_annotations(annotations, spec, "metadata.annotations", scope)
    yield from pod_spec(spec, "spec", scope)
    if "volumes" in spec:
        yield from _own_volumes(pod)
    for key in ("containers", "initContainers"):
        for index, container in enumerate(spec.get(key) or ()):
            if (image := container.get("image", "")) != image.strip():
                yield Invalid(f"spec.{key}[{index}].image", image, "must not have leading or trailing whitespace")


def _own_volumes(pod: Json) -> Problems:
    volumes = list(enumerate(pod["spec"]["volumes"]))
    for index, volume in volumes:
        if "ephemeral" in volume and volume["name"]:
            claim = f"{pod['metadata'].get('name', '')}-{volume['name']}"
            for complaint in names.dns_subdomain(claim):
                yield Invalid(f"spec.volumes[{index}].name", volume["name"], f"PVC name {quote(claim)}: {complaint}")
    made = {f"{pod['metadata'].get('name')}-{volume['name']}" for _, volume in volumes if "ephemeral" in volume}
    for index, volume in volumes:
        if (claim := dig(volume, "persistentVolumeClaim.claimName")) in made:
            why = "must not reference a PVC that gets created for an ephemeral volume"
            yield Invalid(f"spec.volumes[{index}].persistentVolumeClaim.claimName", claim, why)
        for position, source in enumerate(dig(volume, "projected.sources", ())):
            if "serviceAccountToken" in source and "serviceAccountName" not in pod["spec"]:
                path = f"spec.volumes[{index}].projected.sources[{position}].serviceAccountToken"
                yield Forbidden(path, "must not be specified when serviceAccountName is not set")
