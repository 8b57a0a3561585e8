"""Validation of a Service."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    QUALIFIED_NAME,
    Problems,
    Record,
    Rule,
    Scope,
    always,
    as_struct,
    distinct,
    each,
    holds,
    labels,
    one_of,
    optional,
    since,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import (
    PORT,
    PROTOCOL,
    cidr,
    ip,
    is_dual_stack,
    is_ipv6,
    parse_ip,
    port_or_name,
    routable_ip,
)
from kvtest.schema.fields import Duplicate, Forbidden, Invalid, Required

_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
OLD_HINTS, TOPOLOGY_MODE = "service.kubernetes.io/topology-aware-hints", "service.kubernetes.io/topology-mode"
_DAY = 86400
_AFFINITY_SECONDS = holds(lambda seconds: 0 < seconds <= _DAY, f"must be greater than 0 and less than {_DAY}")
_PORT = Record(
    optional("name", DNS_LABEL),
    always("port", PORT, zero=0),
    optional("protocol", PROTOCOL),
    always("targetPort", port_or_name, zero=0),
    optional("appProtocol", QUALIFIED_NAME),
)
_FAMILIES = Record(
    optional("ipFamilies", each(one_of("IPv4", "IPv6")), distinct),
    optional("ipFamilyPolicy", one_of("PreferDualStack", "RequireDualStack", "SingleStack")),
)


def is_external(spec: Json) -> bool:
    return spec["type"] in ("NodePort", "LoadBalancer") or (spec["type"] == "ClusterIP" and "externalIPs" in spec)


def addressing(spec: Json, path: str, scope: Scope) -> Problems:
    if spec["type"] == "ExternalName":
        return
    first, addresses, path = spec.get("clusterIP"), spec.get("clusterIPs", []), f"{path}.clusterIPs"
    if first and not addresses:
        yield Required(path)
    elif first and addresses[0] != first:
        yield Invalid(path, addresses, "first value must match `clusterIP`")
    elif addresses and not first:
        yield Invalid(path, addresses, "must be empty when `clusterIP` is not specified")
    yield from _FAMILIES(spec, "spec", scope)
    if addresses[:1] == ["None"]:
        if len(addresses) > 1:
            yield Invalid(path, addresses, "'None' must be the first and only value")
        for index, address in enumerate(addresses[1:], 1):
            yield from ip(address, f"{path}[{index}]", scope)
        return
    yield from (malformed := list(each(ip)(addresses, path, scope)))
    if len(addresses) > 2:
        yield Invalid(path, addresses, "may only hold up to 2 values")
    if malformed or len(addresses) > 2:
        return
    if len(addresses) > 1 and not is_dual_stack(addresses):
        yield Invalid(path, addresses, "may specify no more than one IP for each IP family")
    for index, (address, family) in enumerate(zip(addresses, spec.get("ipFamilies", ()), strict=False)):
        if family == ("IPv4" if is_ipv6(address) else "IPv6"):
            yield Invalid(
                f"{path}[{index}]", address, f"expected an {family} value as indicated by `ipFamilies[{index}]`"
            )


def _suits_type(spec: Json, path: str, scope: Scope) -> Problems:
    kind, headless = spec["type"], spec.get("clusterIP") == "None"
    if "ports" not in spec and not headless and kind != "ExternalName":
        yield Required("spec.ports")
    if headless and kind in ("LoadBalancer", "NodePort"):
        yield Invalid("spec.clusterIPs[0]", "None", f"may not be set to 'None' for {kind} services")
    if kind != "ExternalName":
        return
    for key in ("clusterIPs", "ipFamilies", "ipFamilyPolicy"):
        if key in spec:
            yield Forbidden(f"spec.{key}", "may not be set for ExternalName services")
    if name := spec.get("externalName", "").removesuffix("."):
        yield from DNS_SUBDOMAIN(name, "spec.externalName", scope)
    else:
        yield Required("spec.externalName")


def _ports(ports: list[Json], path: str, scope: Scope) -> Problems:
    def named(port: Json, path: str, scope: Scope) -> Problems:
        if len(ports) > 1 and "name" not in port:
            yield Required(f"{path}.name")

    yield from each(named, _PORT, unique="name")(ports, path, scope)


def _port_clashes(spec: Json, path: str, scope: Scope) -> Problems:
    ports = list(enumerate(spec.get("ports", ())))
    for index, port in ports:
        if "nodePort" in port and spec["type"] == "ClusterIP":
            yield Forbidden(f"spec.ports[{index}].nodePort", "may not be used when `type` is 'ClusterIP'")
    seen = set()
    for index, port in ports:
        if "nodePort" in port and (port["protocol"], port["nodePort"]) in seen:
            yield Duplicate(f"spec.ports[{index}].nodePort", port["nodePort"])
        seen.add((port["protocol"], port.get("nodePort")))
    seen.clear()
    for index, port in ports:
        if (port["protocol"], port["port"]) in seen:
            identity = {"protocol": port["protocol"], "port": port["port"]}
            shown = as_struct(identity, Name="", Protocol="", AppProtocol=None, Port=0, TargetPort=0, NodePort=0)
            yield Duplicate(f"spec.ports[{index}]", shown)
        seen.add((port["protocol"], port["port"]))


def _external_traffic(spec: Json, path: str, scope: Scope) -> Problems:
    if (policy := spec.get("externalTrafficPolicy")) and not is_external(spec):
        yield Invalid("spec.externalTrafficPolicy", policy, "may only be set for externally-accessible services")
    elif policy:
        yield from one_of("Cluster", "Local")(policy, "spec.externalTrafficPolicy", scope)
    if "healthCheckNodePort" in spec and not (spec["type"] == "LoadBalancer" and policy == "Local"):
        why = "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'"
        yield Invalid("spec.healthCheckNodePort", spec["healthCheckNodePort"], why)
    elif "healthCheckNodePort" in spec:
        yield from PORT(spec["healthCheckNodePort"], "spec.healthCheckNodePort", scope)


def _for_load_balancers(key: str, *rules: Rule, shown: str = "") -> Rule:
    when_allowed = Record(optional(key, *rules, shown=shown))

    def check(spec: Json, path: str, scope: Scope) -> Problems:
        if key in spec and spec["type"] != "LoadBalancer":
            yield Forbidden(f"spec.{shown or key}", "may only be used when `type` is 'LoadBalancer'")
        else:
            yield from when_allowed(spec, path, scope)

    return check


def _padded_cidr(block: str, path: str, scope: Scope) -> Problems:
    return cidr(block.strip(), path, scope)


def annotated_ranges(service: Json, path: str, scope: Scope) -> Problems:
    """The annotation that stands in for `loadBalancerSourceRanges`."""
    ranges, path = service["metadata"].get("annotations", {}).get(_RANGES), f"metadata.annotations[{_RANGES}]"
    if ranges is None or "loadBalancerSourceRanges" in service["spec"]:
        return
    if service["spec"]["type"] != "LoadBalancer":
        yield Forbidden(path, "may only be used when `type` is 'LoadBalancer'")
    if ranges.strip():
        yield from each(_padded_cidr, indexed=False)(ranges.split(","), path, scope)


def one_topology_mode(service: Json, path: str, scope: Scope) -> Problems:
    annotations = service["metadata"].get("annotations", {})
    if (mode := annotations.get(TOPOLOGY_MODE)) is not None and annotations.get(OLD_HINTS, mode) != mode:
        why = f"must match annotations[{OLD_HINTS}] when both are specified"
        yield Invalid(f"metadata.annotations[{TOPOLOGY_MODE}]", mode, why)


def _external_ip(address: str, path: str, scope: Scope) -> Problems:
    return (routable_ip if parse_ip(address) else ip)(address, path, scope)


_CLIENT_IP = Record(optional("clientIP", Record(optional("timeoutSeconds", _AFFINITY_SECONDS))))
_DISTRIBUTION = since(34, one_of("PreferClose", "PreferSameZone", "PreferSameNode"), before=one_of("PreferClose"))
SERVICE_SPEC = Record(
    _suits_type,
    optional("ports", _ports),
    optional("selector", labels),
    optional("sessionAffinity", one_of("ClientIP", "None")),
    optional("sessionAffinityConfig", _CLIENT_IP),
    addressing,
    optional("externalIPs", each(_external_ip)),
    optional("type", one_of("ClusterIP", "ExternalName", "LoadBalancer", "NodePort")),
    _port_clashes,
    _for_load_balancers("loadBalancerSourceRanges", each(_padded_cidr), shown="LoadBalancerSourceRanges"),
    _for_load_balancers("allocateLoadBalancerNodePorts"),
    _for_load_balancers("loadBalancerClass", QUALIFIED_NAME),
    _external_traffic,
    optional("internalTrafficPolicy", one_of("Cluster", "Local")),
    optional("trafficDistribution", _DISTRIBUTION),
)


def _ip_mode(entry: Json, path: str, scope: Scope) -> Problems:
    if "ipMode" in entry and "ip" not in entry:
        yield Forbidden(f"{path}.ipMode", "may not be specified when `ip` is not set")
    elif "ipMode" in entry:
        yield from one_of("Proxy", "VIP")(entry["ipMode"], f"{path}.ipMode", scope)


NOT_AN_IP = holds(lambda host: parse_ip(host) is None, "must be a DNS name, not an IP address")
_ENTRY = Record(optional("ip", ip), _ip_mode, optional("hostname", DNS_SUBDOMAIN, NOT_AN_IP))
LOAD_BALANCER_STATUS = Record(optional("loadBalancer", Record(optional("ingress", each(_ENTRY)))))
