"""Service."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.advice import sloppy_balancers, sloppy_cidrs, sloppy_ips
from kvtest.fakes.apiserver.kinds.parts.cells import (
    AGE,
    NAME,
    NONE,
    balancers,
    column,
    joined,
    label_text,
    reads,
    shown,
)
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, inside
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Record, Scope, dig, optional, without
from kvtest.fakes.apiserver.kinds.service import allocation
from kvtest.fakes.apiserver.kinds.service.allocation import has_health_check, has_node_ports, node_ports
from kvtest.fakes.apiserver.kinds.service.spec import (
    LOAD_BALANCER_STATUS,
    OLD_HINTS,
    SERVICE_SPEC,
    TOPOLOGY_MODE,
    annotated_ranges,
    is_external,
    one_topology_mode,
)
from kvtest.schema import names
from kvtest.schema.fields import Forbidden, Invalid


def _has_address(spec: Json) -> bool:
    return bool(spec["type"] != "ExternalName")


def _is_balanced(spec: Json) -> bool:
    return bool(spec["type"] == "LoadBalancer")


# The fields that an update sheds, unless it changes them too, when the service stops being the sort that has them.
_TYPE_DEPENDENT: dict[str, Callable[[Json], bool]] = {
    "clusterIP": _has_address,
    "clusterIPs": _has_address,
    "ipFamilies": _has_address,
    "ipFamilyPolicy": _has_address,
    "internalTrafficPolicy": _has_address,
    "healthCheckNodePort": has_health_check,
    "allocateLoadBalancerNodePorts": _is_balanced,
    "loadBalancerClass": _is_balanced,
    "externalTrafficPolicy": is_external,
}


def _target_port(port: Json) -> None:
    port["targetPort"] = port.get("targetPort") or port.get("port", 0)


def _by_type(spec: Json) -> None:
    if spec["sessionAffinity"] == "None":
        spec.pop("sessionAffinityConfig", None)
    elif spec["sessionAffinity"] == "ClientIP":
        editable(spec, "sessionAffinityConfig", "clientIP").setdefault("timeoutSeconds", 10800)
    if is_external(spec):
        spec.setdefault("externalTrafficPolicy", "Cluster")
    if _has_address(spec):
        spec.setdefault("internalTrafficPolicy", "Cluster")
    else:
        spec.pop("internalTrafficPolicy", None)
    if _is_balanced(spec):
        spec.setdefault("allocateLoadBalancerNodePorts", True)


def _keep_allocations(spec: Json, before: Json) -> None:
    """An update that leaves out what was allocated keeps it."""
    kept = []
    if _has_address(spec) and _has_address(before):
        kept += ["clusterIP", "clusterIPs", "ipFamilyPolicy"]
    if has_health_check(spec) and has_health_check(before):
        kept.append("healthCheckNodePort")
    spec.update({key: before[key] for key in kept if key in before and key not in spec})
    if has_node_ports(spec) and has_node_ports(before) and "ports" in spec:
        used = set(node_ports(spec))
        spare = {
            port.get("name"): port["nodePort"]
            for port in before.get("ports", ())
            if port.get("nodePort", 0) not in {0, *used}
        }
        spec["ports"] = [
            {"nodePort": spare[port.get("name")]} | port if port.get("name") in spare else port
            for port in spec["ports"]
        ]


def _shed_type_dependent(spec: Json, before: Json) -> None:
    for key, applies in _TYPE_DEPENDENT.items():
        if applies(before) and not applies(spec) and spec.get(key) == before.get(key):
            spec.pop(key, None)
    lost_node_ports = has_node_ports(before) and not has_node_ports(spec)
    if lost_node_ports and "ports" in spec and set(node_ports(spec)) <= set(node_ports(before)):
        spec["ports"] = [without(port, "nodePort") for port in spec["ports"]]


def _external_ip(service: Json) -> str:
    spec = service["spec"]
    if spec["type"] == "ExternalName":
        return str(spec["externalName"])
    return joined([*balancers(service), *spec.get("externalIPs", ())], "<pending>" if _is_balanced(spec) else NONE)


def _port_text(port: Json) -> str:
    node_port = f":{port['nodePort']}" if "nodePort" in port else ""
    return f"{port['port']}{node_port}/{port['protocol']}"


class Service(Kind):
    create_on_update = True
    returns_deleted = True
    defaults = Defaults(
        inside(
            "spec",
            Defaults(_by_type, type="ClusterIP", sessionAffinity="None", ports=Defaults(_target_port, protocol="TCP")),
        )
    )
    gates = {"spec": {"trafficDistribution": 31}, "status": {"loadBalancer": {"ingress": {"ipMode": 30}}}}
    initial_status = {"loadBalancer": {}}
    shape = Record(one_topology_mode, optional("spec", SERVICE_SPEC), annotated_ranges)
    status_shape = LOAD_BALANCER_STATUS
    selectable = {"spec.clusterIP": reads("spec.clusterIP"), "spec.type": reads("spec.type")}
    selectable_since = 31
    columns = (
        NAME,
        shown("Type", "spec.type"),
        shown("Cluster-IP", "spec.clusterIP", NONE),
        column("External-IP", _external_ip),
        column("Port(s)", lambda service: joined(map(_port_text, service["spec"].get("ports", ())))),
        AGE,
        column("Selector", lambda service: label_text(service["spec"].get("selector")), wide=True),
    )

    def name_rule(self, name: str) -> tuple[str, ...]:
        return names.dns_1035_label(name)

    def default(self, obj: Json, context: WriteContext) -> None:
        super().default(obj, context)
        for entry in dig(obj, "status.loadBalancer.ingress", ()):
            if "ip" in entry and context.minor >= 30 and _is_balanced(obj["spec"]):
                entry.setdefault("ipMode", "VIP")

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        super().prepare_create(obj, context)
        if "clusterIP" in (spec := editable(obj, "spec")):
            spec.setdefault("clusterIPs", [spec["clusterIP"]])

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        super().prepare_update(obj, old, context)
        if obj["spec"] is (before := old["spec"]):
            return
        spec = editable(obj, "spec")
        _keep_allocations(spec, before)
        if spec.get("clusterIP") != before.get("clusterIP") and spec.get("clusterIPs") == before.get("clusterIPs"):
            spec.pop("clusterIPs", None)
        if "clusterIP" in spec:
            spec.setdefault("clusterIPs", [spec["clusterIP"]])
        _shed_type_dependent(spec, before)
        if not _is_balanced(spec):
            obj["status"] = {**old["status"], "loadBalancer": {}}

    def allocate(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        before = old["spec"] if old else None
        if obj["spec"] is before:
            return
        if _has_address(editable(obj, "spec")):
            allocation.choose_families(obj, context)
            if before is None or not _has_address(before):
                allocation.choose_address(obj, context)
        allocation.choose_node_ports(obj, before, context)

    def claims(self, obj: Json) -> list[str]:
        return allocation.claims(obj["spec"])

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        spec, before = obj["spec"], old["spec"]
        if _has_address(spec) and _has_address(before):
            if spec["clusterIP"] != before["clusterIP"]:
                yield Invalid("spec.clusterIPs[0]", spec["clusterIPs"], "may not change once set")
            if spec["clusterIP"] != "None" and spec["ipFamilies"][0] != before["ipFamilies"][0]:
                yield Invalid("spec.ipFamilies[0]", spec["ipFamilies"], "may not change once set")
        if (
            _is_balanced(spec)
            and _is_balanced(before)
            and spec.get("loadBalancerClass") != before.get("loadBalancerClass")
        ):
            yield Invalid("spec.loadBalancerClass", spec.get("loadBalancerClass"), "may not change once set")
        if (
            has_health_check(spec)
            and has_health_check(before)
            and spec["healthCheckNodePort"] != before["healthCheckNodePort"]
        ):
            yield Forbidden("spec.healthCheckNodePort", "field is immutable")
        yield from super().validate_update(obj, old, context)
        if spec is before:
            yield from Record(one_topology_mode, annotated_ranges)(obj, "", Scope(context.minor))

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        if dig(obj, "status.loadBalancer.ingress") and not _is_balanced(obj["spec"]):
            yield Forbidden("status.loadBalancer.ingress", "may only be used when `spec.type` is 'LoadBalancer'")
        else:
            yield from super().validate_status(obj, old, context)

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        spec, minor = obj["spec"], context.minor
        if OLD_HINTS in dig(obj, "metadata.annotations", ()):
            yield f"annotation {OLD_HINTS} is deprecated, please use {TOPOLOGY_MODE} instead"
        if spec.get("clusterIP") == "None" and minor >= 34:
            yield from (
                f"spec.{key} is ignored for headless services"
                for key in ("loadBalancerIP", "externalIPs")
                if key in spec
            )
            if spec["sessionAffinity"] != "None":
                yield "spec.SessionAffinity is ignored for headless services"
        yield from sloppy_ips(obj, minor, "spec.clusterIPs.*", "spec.externalIPs.*", "spec.loadBalancerIP")
        yield from sloppy_cidrs(obj, minor, "spec.loadBalancerSourceRanges.*")
        if "externalIPs" in spec and not _has_address(spec):
            yield 'spec.externalIPs is ignored when spec.type is "ExternalName"'
        if "externalName" in spec and _has_address(spec):
            yield 'spec.externalName is ignored when spec.type is not "ExternalName"'

    def status_warnings(self, obj: Json, context: WriteContext) -> Iterator[str]:
        return sloppy_balancers(obj, context.minor)
