"""The little that may change in a pod's spec, and what its status must keep to."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.shapes import DNS_SUBDOMAIN, QUALIFIED_NAME, Problems, Scope, dig, each, without
from kvtest.fakes.apiserver.kinds.parts.syntax import ip, is_dual_stack
from kvtest.fakes.apiserver.kinds.pod.compute import qos_class
from kvtest.fakes.apiserver.kinds.pod.scheduling import REQUIRED, toleration
from kvtest.fakes.apiserver.kinds.pod.security import APP_ARMOR_ANNOTATION
from kvtest.schema.fields import Forbidden, Immutable, Invalid, Required, quote

_MUTABLE = (
    "`spec.containers[*].image`,`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,"
    "`spec.tolerations` (only additions to existing tolerations),"
    "`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"
)
_MIRROR = "kubernetes.io/config.mirror"
_RUNNING = ("containers", "initContainers")


def annotation_changes(new: Json, old: Json) -> Problems:
    for key in old | new:
        if new.get(key) != old.get(key) and (key == _MIRROR or key.startswith(APP_ARMOR_ANNOTATION)):
            what = "mirror pod annotation" if key == _MIRROR else "AppArmor annotations"
            yield Forbidden(
                f"metadata.annotations[{key}]", f"may not {'remove or update' if key in old else 'add'} {what}"
            )


def _apart_from(spec: Json, *container_keys: str) -> Json:
    return spec | {key: [without(each, *container_keys) for each in spec.get(key) or ()] for key in _RUNNING}


def spec_changes(new: Json, old: Json, scope: Scope) -> Problems:
    for key in _RUNNING:
        if len(new.get(key) or ()) != len(old.get(key) or ()):
            yield Forbidden(f"spec.{key}", "pod updates may not add or remove containers")
            return
        for index, container in enumerate(new.get(key) or ()):
            if not (image := container.get("image", "")):
                yield Required(f"spec.{key}[{index}].image")
            elif image != image.strip():
                yield Invalid(f"spec.{key}[{index}].image", image, "must not have leading or trailing whitespace")
    deadline, previous = new.get("activeDeadlineSeconds"), old.get("activeDeadlineSeconds")
    if deadline is not None and not 0 <= deadline < 2**31:
        yield Invalid("spec.activeDeadlineSeconds", deadline, f"must be between 0 and {2**31 - 1}, inclusive")
        return
    if previous is not None and deadline is not None and deadline > previous:
        yield Invalid("spec.activeDeadlineSeconds", deadline, "must be less than or equal to previous value")
        return
    if previous is not None and deadline is None:
        yield Invalid("spec.activeDeadlineSeconds", None, "must not update from a positive integer to nil value")
    yield from _tolerations_grow(new.get("tolerations", []), old.get("tolerations", []), scope)
    yield from _gates_shrink(new.get("schedulingGates", []), old.get("schedulingGates", []))
    if scope.minor < 32 and qos_class(new) != qos_class(old):
        yield Invalid("metadata", qos_class(old), "Pod QoS is immutable")
    free = ["activeDeadlineSeconds", "tolerations", "schedulingGates"]
    if old.get("schedulingGates"):
        yield from _placement_narrows(new, old)
        free.append("nodeSelector")
        new, old = (spec | {"affinity": without(spec.get("affinity", EMPTY), "nodeAffinity")} for spec in (new, old))
    if without(_apart_from(new, "image"), *free) != without(_apart_from(old, "image"), *free):
        yield Forbidden("spec", f"pod updates may not change fields other than {_MUTABLE}")


def _tolerations_grow(new: list[Json], old: list[Json], scope: Scope) -> Problems:
    def identities(tolerations: list[Json]) -> set[frozenset[tuple[str, str]]]:
        return {frozenset(without(each, "tolerationSeconds").items()) for each in tolerations}

    if not identities(old) <= identities(new):
        yield Forbidden("spec.tolerations", "existing toleration can not be modified except its tolerationSeconds")
    yield from each(toleration)(new, "spec.tolerations", scope)


def _gates_shrink(new: list[Json], old: list[Json]) -> Problems:
    known = {gate.get("name", "") for gate in old}
    for name, index in {gate.get("name", ""): index for index, gate in enumerate(new)}.items():
        if name not in known:
            why = f"only deletion is allowed, but found new scheduling gate '{name}'"
            yield Forbidden(f"spec.schedulingGates[{index}].name", why)


def _placement_narrows(new: Json, old: Json) -> Problems:
    """While a pod is gated, its choice of nodes may be cut down."""
    if not old.get("nodeSelector", EMPTY).items() <= new.get("nodeSelector", EMPTY).items():
        why = "only additions to spec.nodeSelector are allowed (no mutations or deletions)"
        yield Invalid("spec.nodeSelector", new.get("nodeSelector"), why)
    path = f"affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms"
    terms, previous = dig(new, path), dig(old, path)
    if previous and len(terms or ()) != len(previous):
        yield Invalid(f"spec.{path}", terms, "no additions/deletions to non-empty NodeSelectorTerms list are allowed")
        return
    for index, before in enumerate(previous or ()):
        if any(terms[index].get(key, [])[: len(requirements)] != requirements for key, requirements in before.items()):
            yield Invalid(
                f"spec.{path}[{index}]", terms[index], "only additions are allowed (no mutations or deletions)"
            )


def ephemeral_changes(new: Json, old: Json) -> Problems:
    current = {container.get("name"): container for container in new.get("ephemeralContainers", ())}
    for container in old.get("ephemeralContainers", ()):
        if current.get(name := container["name"]) != container:
            fate = "changed" if name in current else "removed\n"
            yield Forbidden(
                "spec.ephemeralContainers", f"existing ephemeral containers {quote(name)} may not be {fate}"
            )


def resize_changes(new: Json, old: Json) -> Problems:
    if qos_class(new) != qos_class(old):
        yield Invalid("spec", qos_class(old), "Pod QOS Class may not change as a result of resizing")
    fixed = False
    for key in _RUNNING:
        for index, (container, before) in enumerate(zip(new.get(key) or (), old.get(key) or (), strict=False)):
            if container.get("name") != before["name"]:
                yield Forbidden(f"spec.{key}[{index}].name", "containers may not be renamed or reordered on resize")
                return
            for bound in ("requests", "limits"):
                now, then = (dig(each, f"resources.{bound}", EMPTY) for each in (container, before))
                if then.keys() - now.keys():
                    yield Forbidden(f"spec.{key}[{index}].resources.{bound}", f"resource {bound} cannot be removed")
                fixed = fixed or without(now, "cpu", "memory") != without(then, "cpu", "memory")
    if fixed or _apart_from(new, "resources", "resizePolicy") != _apart_from(old, "resources", "resizePolicy"):
        yield Forbidden("spec", "only cpu and memory resources are mutable")


def status_changes(pod: Json, old: Json, scope: Scope) -> Problems:
    status, before = pod.get("status", EMPTY), old.get("status", EMPTY)
    parent = "status" if scope.minor >= 33 else "metadata"
    for index, condition in enumerate(status.get("conditions", ())):
        yield from QUALIFIED_NAME(condition.get("type", ""), f"{parent}.conditions[{index}].Type", scope)
    if nominated := status.get("nominatedNodeName"):
        yield from DNS_SUBDOMAIN(nominated, "status.nominatedNodeName", scope)
    if status.get("observedGeneration", 0) < 0:
        yield Invalid("status.observedGeneration", status["observedGeneration"], "must be a non-negative integer")
    if scope.minor >= 32 and status.get("qosClass") != before.get("qosClass"):
        yield Immutable("status.qosClass", status.get("qosClass", ""))
    for key in ("containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses"):
        if key in before:
            yield from _stay_terminated(status.get(key, ()), before[key], key, old["spec"])
    for key in ("podIPs", "hostIPs"):
        if status.get(key) != before.get(key) or (key == "hostIPs" and key in status):
            yield from _addresses(status, key, scope)


def _stay_terminated(new: list[Json], old: list[Json], key: str, spec: Json) -> Problems:
    policy = "Never" if key == "ephemeralContainerStatuses" else spec["restartPolicy"]
    if policy == "Always":
        return
    sidecars = {each["name"] for each in spec.get("initContainers", ()) if each.get("restartPolicy") == "Always"}
    ended = {each.get("name"): end for each in old if (end := dig(each, "state.terminated")) is not None}
    for index, status in enumerate(new):
        end = ended.get(name := status.get("name"))
        if end is None or name in sidecars or (policy == "OnFailure" and end.get("exitCode")):
            continue
        if dig(status, "state.terminated") is None:
            yield Forbidden(f"status.{key}[{index}].state", "may not be transitioned to non-terminated state")


def _addresses(status: Json, key: str, scope: Scope) -> Problems:
    addresses = [each.get("ip", "") for each in status.get(key, ())]
    if key == "hostIPs" and addresses and addresses[0] != status.get("hostIP", ""):
        yield Invalid("status.hostIPs[0].ip", addresses[0], "must be equal to `hostIP`")
    yield from each(ip)(addresses, f"status.{key}", scope)
    if len(addresses) > 1 and not is_dual_stack(addresses):
        shown = [{"IP": address} for address in addresses]
        yield Invalid(f"status.{key}", shown, "may specify no more than one IP for each IP family")
