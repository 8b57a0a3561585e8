"""Cluster IPs and node ports. The cluster has one family, IPv4, and gives out addresses from one range.

Nothing is recorded here: a stored Service holds what `claims` says it does, and lets go by changing or going away.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from kvtest.api import errors
from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import Scope
from kvtest.fakes.apiserver.kinds.parts.syntax import is_ipv6, parse_ip
from kvtest.fakes.apiserver.kinds.service.spec import addressing
from kvtest.fakes.apiserver.statuses import internal, unclassified
from kvtest.schema.fields import FieldError, Invalid, refusal

_NODE_PORTS = range(30000, 32768)
# The start of each range is left to those who ask for a particular value, until the rest has run out.
_MOST_RESERVED_ADDRESSES, _RESERVED_PORTS = 257, 86


def has_node_ports(spec: Json) -> bool:
    return spec["type"] in ("NodePort", "LoadBalancer")


def has_health_check(spec: Json) -> bool:
    return bool(spec["type"] == "LoadBalancer" and spec.get("externalTrafficPolicy") == "Local")


def node_ports(spec: Json) -> list[int]:
    return [port["nodePort"] for port in spec.get("ports", ()) if "nodePort" in port]


def claims(spec: Json) -> list[str]:
    ports = [*node_ports(spec), spec.get("healthCheckNodePort")]
    addresses = [f"cluster IP {address}" for address in spec.get("clusterIPs", ()) if address != "None"]
    return addresses + [f"node port {port}" for port in dict.fromkeys(ports) if port]


def _refuse(service: Json, *problems: FieldError) -> errors.Invalid:
    return refusal("", "Service", service["metadata"].get("name", ""), list(problems))


def _candidates(choices: range, reserved: int, context: WriteContext) -> Iterator[int]:
    start = context.random.randrange(reserved, len(choices))
    return chain(choices[start:], choices[reserved:start], choices[:reserved])


def choose_families(service: Json, context: WriteContext) -> None:
    spec = service["spec"]
    # With neither an address nor a selector, nothing ties a service to the cluster's own family.
    unbound = spec.get("clusterIP") == "None" and "selector" not in spec
    policy = spec.setdefault("ipFamilyPolicy", "RequireDualStack" if unbound else "SingleStack")
    if problems := list(addressing(spec, "spec", Scope(context.minor))):
        raise _refuse(service, *problems)
    families, addresses = list(spec.get("ipFamilies", ())), spec.get("clusterIPs", ())
    for key, what in (("clusterIPs", "cluster IPs"), ("ipFamilies", "IP families")):
        if policy == "SingleStack" and len(spec.get(key, ())) == 2:
            why = f"must be 'RequireDualStack' or 'PreferDualStack' when multiple {what} are specified"
            problems.append(Invalid("spec.ipFamilyPolicy", policy, why))
    for index, address in enumerate(addresses):
        if index >= len(families) and address != "None":
            families.append("IPv6" if is_ipv6(address) else "IPv4")
            if is_ipv6(address):
                problems.append(
                    Invalid(f"spec.clusterIPs[{index}]", addresses, "IPv6 is not configured on this cluster")
                )
    families = families or ["IPv4"]
    if unbound and policy != "SingleStack" and len(families) == 1:
        families.append("IPv6" if families == ["IPv4"] else "IPv4")
    if not unbound and not problems:
        if policy == "RequireDualStack":
            why = "this cluster is not configured for dual-stack services"
            problems.append(Invalid("spec.ipFamilyPolicy", policy, why))
        if "IPv6" in families:
            problems.append(
                Invalid(f"spec.ipFamilies[{families.index('IPv6')}]", "IPv6", "not configured on this cluster")
            )
    if problems:
        raise _refuse(service, *problems)
    spec["ipFamilies"] = families


def choose_address(service: Json, context: WriteContext) -> None:
    spec, network = service["spec"], context.flags.service_addresses
    if (wanted := spec.get("clusterIP")) is None:
        size = network.num_addresses
        reserved = min(max(16, size // 16), _MOST_RESERVED_ADDRESSES) if size > 16 else 0
        offsets = _candidates(range(1, size - 1), reserved, context)
        addresses = (str(network[offset]) for offset in offsets)
        free = next((address for address in addresses if not context.stored.holder(f"cluster IP {address}")), None)
        if free is None:
            raise internal("failed to allocate a serviceIP: range is full")
        spec["clusterIP"], spec["clusterIPs"] = free, [free]
    elif wanted != "None" and (why := _unavailable_address(wanted, context)):
        raise _refuse(service, Invalid("spec.clusterIPs", spec["clusterIPs"], f"failed to allocate IP {wanted}: {why}"))


def _unavailable_address(wanted: str, context: WriteContext) -> str:
    address, network = parse_ip(wanted), context.flags.service_addresses
    if address is None or address not in network or address in (network[0], network[-1]):
        if context.minor >= 33 and not context.dry_run:
            return "the provided network does not match the current range"
        return f"the provided IP ({wanted}) is not in the valid range. The range of valid IPs is {network}"
    return "provided IP is already allocated" if context.stored.holder(f"cluster IP {wanted}") else ""


class _Ports:
    """The node ports that one write takes."""

    def __init__(self, context: WriteContext) -> None:
        self._context = context
        self._taken: set[int] = set()

    def _is_free(self, port: int) -> bool:
        return port not in self._taken and not self._context.stored.holder(f"node port {port}")

    def take_any(self) -> int:
        port = next(filter(self._is_free, _candidates(_NODE_PORTS, _RESERVED_PORTS, self._context)), None)
        if port is None:
            raise internal("failed to allocate a nodePort: range is full")
        self._taken.add(port)
        return port

    def take(self, port: int) -> str:
        """Why `port` cannot be had; empty if it now is."""
        if port not in _NODE_PORTS and not self._context.dry_run:
            return "provided port is not in the valid range. The range of valid ports is 30000-32767"
        if not self._is_free(port):
            return "provided port is already allocated"
        self._taken.add(port)
        return ""


def choose_node_ports(service: Json, before: Json | None, context: WriteContext) -> None:
    spec, pool = service["spec"], _Ports(context)
    if has_node_ports(spec) and "ports" in spec:
        spec["ports"] = [dict(port) for port in spec["ports"]]
        _number_ports(service, before, pool)
    if has_health_check(spec) and not (before and has_health_check(before)):
        if (wanted := spec.get("healthCheckNodePort")) is None:
            spec["healthCheckNodePort"] = pool.take_any()
        elif why := pool.take(wanted):
            raise internal(f"failed to allocate requested HealthCheck NodePort {wanted}: {why}")


def _number_ports(service: Json, before: Json | None, pool: _Ports) -> None:
    spec, held = service["spec"], set(node_ports(before or EMPTY))
    # On a create, the entries for one port number, such as its TCP and its UDP, share a node port.
    shared = {} if before else {port["port"]: port["nodePort"] for port in spec["ports"][::-1] if "nodePort" in port}
    granted, bound = set(), set()
    for index, port in enumerate(spec["ports"]):
        wanted = port.get("nodePort")
        if wanted is None and not spec.get("allocateLoadBalancerNodePorts", True):
            continue
        if (wanted := wanted or shared.get(port["port"])) is None:
            wanted = pool.take_any()
        elif (
            wanted not in held
            and (None if before else port["port"], wanted) not in granted
            and (why := pool.take(wanted))
        ):
            raise _refuse(service, Invalid(f"spec.ports[{index}].nodePort", wanted, why))
        if before and (port["protocol"], wanted) in bound:
            raise unclassified(f"duplicate nodePort: {{{port['protocol']} {wanted}}}")
        port["nodePort"] = wanted
        bound.add((port["protocol"], wanted))
        granted.add((None if before else port["port"], wanted))
        if before is None:
            shared.setdefault(port["port"], wanted)
