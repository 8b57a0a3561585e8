"""Ingress, IngressClass and NetworkPolicy."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.admission import default_class
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, NONE, abridged, balancers, column, selector_text, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Scope,
    always,
    dig,
    each,
    label_selector,
    one_of,
    optional,
    required,
    section,
    text,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import (
    PORT,
    PORT_NAME,
    cidr,
    domain_prefixed_path,
    parse_cidr,
    port_or_name,
)
from kvtest.fakes.apiserver.kinds.service.spec import LOAD_BALANCER_STATUS, NOT_AN_IP
from kvtest.schema import names
from kvtest.schema.fields import Forbidden, Invalid, Required

_DEFAULT_CLASS = "ingressclass.kubernetes.io/is-default-class"
_SERVICE = Record(required("name", text(names.dns_1035_label)))
_SERVICE_PORT = Record(optional("name", PORT_NAME), optional("number", PORT))
_PATH_TYPES = ("Exact", "ImplementationSpecific", "Prefix")


def _backend(backend: Json, path: str, scope: Scope) -> Problems:
    if len(backend) != 1:
        why = "cannot set both resource and service backends" if backend else "resource or service backend is required"
        yield Invalid(path, "", why)
    elif (service := backend.get("service")) is not None:
        port = service.get("port", EMPTY)
        yield from _SERVICE(service, f"{path}.service", scope)
        if len(port) > 1:
            yield Invalid(path, "", "cannot set both port name & port number")
        elif not port:
            yield Required(path, "port name or number is required")
        else:
            yield from _SERVICE_PORT(port, f"{path}.service.port", scope)


def _route(route: Json, path: str, scope: Scope) -> Problems:
    kind, target = route.get("pathType"), route.get("path", "")
    if kind is None:
        yield Required(f"{path}.pathType", "pathType must be specified")
        return
    yield from one_of(*_PATH_TYPES)(kind, f"{path}.pathType", scope)
    literal = kind in ("Exact", "Prefix")
    if not target.startswith("/") and (literal or (target and kind in _PATH_TYPES)):
        yield Invalid(f"{path}.path", target, "must be an absolute path")
    for sequence in ("//", "/./", "/../", "%2f", "%2F") if literal else ():
        if sequence in target:
            yield Invalid(f"{path}.path", target, f"must not contain '{sequence}'")
    yield from _backend(route.get("backend", EMPTY), f"{path}.backend", scope)


def _host(host: str, path: str, scope: Scope) -> Problems:
    yield from DNS_SUBDOMAIN(host.removeprefix("*."), path, scope)


def _routes_somewhere(spec: Json, path: str, scope: Scope) -> Problems:
    if "rules" not in spec and "defaultBackend" not in spec:
        yield Invalid(path, None, "either `defaultBackend` or `rules` must be specified")


def _hosts(ingress: Json) -> str:
    return abridged([rule["host"] for rule in ingress["spec"].get("rules", ()) if "host" in rule], "*")


_RULE = Record(optional("host", NOT_AN_IP, _host), section("http", required("paths", each(_route))))


class Ingress(Kind):
    generation_fields = ("spec",)
    initial_status = {"loadBalancer": {}}
    shape = section(
        "spec",
        _routes_somewhere,
        optional("defaultBackend", _backend),
        optional("rules", each(_RULE)),
        optional("tls", each(Record(optional("hosts", each(_host)), optional("secretName", DNS_SUBDOMAIN)))),
        optional("ingressClassName", DNS_SUBDOMAIN),
    )
    status_shape = LOAD_BALANCER_STATUS
    columns = (
        NAME,
        shown("Class", "spec.ingressClassName", NONE),
        column("Hosts", _hosts),
        column("Address", lambda ingress: ",".join(balancers(ingress))),
        column("Ports", lambda ingress: "80, 443" if "tls" in ingress["spec"] else "80"),
        AGE,
    )

    def admit(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        if (
            old
            or not context.flags.enables("DefaultIngressClass")
            or "ingressClassName" in obj["spec"]
            or "kubernetes.io/ingress.class" in dig(obj, "metadata.annotations", ())
        ):
            return
        if name := default_class(context.stored.all("networking.k8s.io", "ingressclasses"), _DEFAULT_CLASS):
            editable(obj, "spec")["ingressClassName"] = name


def _parameters(ingress_class: Json) -> str:
    if (reference := dig(ingress_class, "spec.parameters")) is None:
        return NONE
    group = f".{reference['apiGroup']}" if "apiGroup" in reference else ""
    return f"{reference['kind']}{group}/{reference['name']}"


class IngressClass(Kind):
    generation_fields = ("spec",)
    defaults = Defaults(spec=Defaults(parameters=Defaults(scope="Cluster")))
    shape = section(
        "spec", always("controller", domain_prefixed_path), section("parameters", required("kind"), required("name"))
    )
    immutable = ("spec.controller",)
    columns = (NAME, shown("Controller", "spec.controller"), column("Parameters", _parameters), AGE)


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
        optional("policyTypes", each(one_of("Ingress", "Egress"))),
    )
    columns = (NAME, column("Pod-Selector", lambda policy: selector_text(dig(policy, "spec.podSelector"))), AGE)
