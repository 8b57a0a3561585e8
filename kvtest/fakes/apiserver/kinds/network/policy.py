"""NetworkPolicy."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.advice import sloppy_cidrs
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, selector_text
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Problems,
    Record,
    Scope,
    dig,
    each,
    label_selector,
    one_of,
    optional,
    required,
    section,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import (
    PORT,
    cidr,
    parse_cidr,
    port_or_name,
)
from kvtest.schema.fields import Forbidden, Invalid, Required


def _policy_types(spec: Json) -> None:
    spec.setdefault("policyTypes", ["Ingress", "Egress"] if "egress" in spec else ["Ingress"])


def _port_range(entry: Json, path: str, scope: Scope) -> Problems:
    first, last, path = entry.get("port"), entry.get("endPort"), f"{path}.endPort"
    if last is None:
        return
    if first is None:
        yield Invalid(path, last, "may not be specified when `port` is not specified")
    elif isinstance(first, str):
        yield Invalid(path, last, "may not be specified when `port` is non-numeric")
    else:
        if last < first:
            yield Invalid(path, first, "must be greater than or equal to `port`")
        yield from PORT(last, path, scope)


def _exceptions(block: Json, path: str, scope: Scope) -> Problems:
    if (whole := parse_cidr(block.get("cidr", ""))) is None:
        return
    for index, written in enumerate(block.get("except", ())):
        if (part := parse_cidr(written)) is None:
            yield from cidr(written, f"{path}.except[{index}]", scope)
        elif part[0] not in whole or part.prefixlen <= whole.prefixlen:
            yield Invalid(f"{path}.except[{index}]", written, "must be a strict subset of `cidr`")


def _one_peer(peer: Json, path: str, scope: Scope) -> Problems:
    if not peer:
        yield Required(path, "must specify a peer")
    elif "ipBlock" in peer and len(peer) > 1:
        yield Forbidden(path, "may not specify both ipBlock and another peer")


def _directions(types: list[str], path: str, scope: Scope) -> Problems:
    if len(types) > 2:
        yield Invalid(path, types, "may not specify more than two policyTypes")
    else:
        yield from each(one_of("Ingress", "Egress"))(types, path, scope)


_PORTS = optional(
    "ports",
    each(Record(optional("protocol", one_of("TCP", "UDP", "SCTP")), optional("port", port_or_name), _port_range)),
)
_PEERS = each(
    Record(
        optional("podSelector", label_selector),
        optional("namespaceSelector", label_selector),
        section("ipBlock", required("cidr", cidr), _exceptions),
        _one_peer,
    )
)
_PORT_DEFAULTS = Defaults(ports=Defaults(protocol="TCP"))


class NetworkPolicy(Kind):
    generation_fields = ("spec",)
    defaults = Defaults(spec=Defaults(_policy_types, ingress=_PORT_DEFAULTS, egress=_PORT_DEFAULTS))
    shape = section(
        "spec",
        optional("podSelector", label_selector),
        optional("ingress", each(Record(_PORTS, optional("from", _PEERS)))),
        optional("egress", each(Record(_PORTS, optional("to", _PEERS)))),
        optional("policyTypes", _directions),
    )
    columns = (NAME, column("Pod-Selector", lambda policy: selector_text(dig(policy, "spec.podSelector"))), AGE)

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        for peers in ("spec.ingress.*.from.*", "spec.egress.*.to.*"):
            yield from sloppy_cidrs(obj, context.minor, f"{peers}.ipBlock.cidr", f"{peers}.ipBlock.except.*")
