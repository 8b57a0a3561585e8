"""Endpoints and EndpointSlice."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.advice import sloppy_ips
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, NONE, abridged, column, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    QUALIFIED_NAME,
    Problems,
    Record,
    Scope,
    always,
    distinct,
    each,
    one_of,
    optional,
    required,
    section,
    text,
    unless_empty,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import PORT, PROTOCOL, ip, is_ipv6, parse_ip, routable_ip
from kvtest.schema import names
from kvtest.schema.fields import Invalid, Required

_NAMED = each(Record(required("name")))


def _address(address: str, path: str, scope: Scope) -> Problems:
    if parse_ip(address) is None:
        yield from ip(address, path, scope)
    yield from routable_ip(address, path, scope)


def _has_addresses(subset: Json, path: str, scope: Scope) -> Problems:
    if "addresses" not in subset and "notReadyAddresses" not in subset:
        yield Required(path, "must specify `addresses` or `notReadyAddresses`")


def _named_if_several(ports: list[Json], path: str, scope: Scope) -> Problems:
    if len(ports) > 1:
        yield from _NAMED(ports, path, scope)


def _endpoints(endpoints: Json) -> str:
    listed = []
    for subset in endpoints.get("subsets", ()):
        hosts = [each["ip"] for each in subset.get("addresses", ())]
        if "ports" not in subset:
            listed += hosts
        for port in subset.get("ports", ()):
            listed += [f"[{host}]:{port['port']}" if ":" in host else f"{host}:{port['port']}" for host in hosts]
    return abridged(listed, "" if "subsets" in endpoints else NONE)


_PLACE = Record(optional("hostname", DNS_LABEL), optional("nodeName", DNS_SUBDOMAIN))
_HINTS = section("hints", optional("forZones", each(Record(always("name", text(names.label_value))), unique="name")))
_ADDRESSES = each(Record(always("ip", _address), _PLACE))
_PORT = Record(
    optional("name", DNS_LABEL),
    always("port", PORT, zero=0),
    optional("protocol", PROTOCOL),
    optional("appProtocol", QUALIFIED_NAME),
)
_SUBSET = Record(
    _has_addresses,
    optional("addresses", _ADDRESSES),
    optional("notReadyAddresses", _ADDRESSES),
    optional("ports", _named_if_several, each(_PORT)),
)


class Endpoints(Kind):
    create_on_update = True
    defaults = Defaults(subsets=Defaults(ports=Defaults(protocol="TCP")))
    shape = Record(optional("subsets", each(_SUBSET)))
    columns = (NAME, column("Endpoints", _endpoints), AGE)

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        return sloppy_ips(obj, context.minor, "subsets.*.addresses.*.ip", "subsets.*.notReadyAddresses.*.ip")


def _slice_endpoints(piece: Json, path: str, scope: Scope) -> Problems:
    family = piece.get("addressType")

    def address(value: str, path: str, scope: Scope) -> Problems:
        if family == "FQDN" and not value:
            yield Required(path)
        elif family == "FQDN":
            yield from DNS_SUBDOMAIN(name := value.removesuffix("."), path, scope)
            if "." not in name and not names.dns_subdomain(name):
                yield Invalid(path, name, "should be a domain with at least two segments separated by dots")
        elif family in ("IPv4", "IPv6") and parse_ip(value) is None:
            yield from ip(value, path, scope)
        elif family in ("IPv4", "IPv6"):
            if is_ipv6(value) != (family == "IPv6"):
                yield Invalid(
                    path.rpartition("[")[0] if scope.minor >= 33 else path, value, f"must be an {family} address"
                )
            yield from routable_ip(value, path, scope)

    endpoint = Record(required("addresses", each(address), why="must contain at least 1 address"), _PLACE, _HINTS)
    yield from each(endpoint)(piece.get("endpoints") or (), "endpoints", scope)


def _distinct_names(ports: list[Json], path: str, scope: Scope) -> Problems:
    for problem in distinct([port["name"] for port in ports], path, scope):
        yield problem._replace(path=f"{problem.path}.name")


def _slice_ports(piece: Json) -> str:
    return abridged([str(port.get("port", port["name"] or "*")) for port in piece.get("ports") or ()], "<unset>")


def _slice_addresses(piece: Json) -> str:
    return abridged([address for each in piece.get("endpoints") or () for address in each["addresses"]], "<unset>")


class EndpointSlice(Kind):
    generation_fields = ("addressType", "endpoints", "ports", "metadata.labels")
    defaults = Defaults(ports=Defaults(name="", protocol="TCP"))
    shape = Record(
        required("addressType", one_of("FQDN", "IPv4", "IPv6")),
        _slice_endpoints,
        optional(
            "ports",
            _distinct_names,
            each(
                Record(
                    optional("name", unless_empty(DNS_LABEL)),
                    optional("protocol", PROTOCOL),
                    optional("appProtocol", QUALIFIED_NAME),
                )
            ),
        ),
    )
    immutable = ("addressType",)
    columns = (
        NAME,
        shown("AddressType", "addressType"),
        column("Ports", _slice_ports),
        column("Endpoints", _slice_addresses),
        AGE,
    )

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        if obj["addressType"] == "FQDN":
            yield "spec.addressType: FQDN endpoints are deprecated"
        else:
            yield from sloppy_ips(obj, context.minor, "endpoints.*.addresses.*")
