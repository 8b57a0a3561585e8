"""Ingress and IngressClass."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.admission import default_class
from kvtest.fakes.apiserver.kinds.parts.advice import sloppy_balancers
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, NONE, abridged, balancers, column, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    PATH_SEGMENT,
    Problems,
    Record,
    Scope,
    always,
    dig,
    each,
    no_longer_than,
    one_of,
    optional,
    required,
    section,
    text,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import (
    PORT,
    PORT_NAME,
    domain_prefixed_path,
    pattern,
)
from kvtest.fakes.apiserver.kinds.service.spec import LOAD_BALANCER_STATUS, NOT_AN_IP
from kvtest.schema import names
from kvtest.schema.fields import Forbidden, Invalid, Required

_DEFAULT_CLASS = "ingressclass.kubernetes.io/is-default-class"
_CLASS_ANNOTATION = "kubernetes.io/ingress.class"
_REFERENCE = Record(optional("apiGroup", DNS_SUBDOMAIN), required("kind", PATH_SEGMENT), required("name", PATH_SEGMENT))
_wildcard = pattern(
    r"\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*",
    "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, which must consist of "
    "lower case alphanumeric characters, '-' or '.' and end with an alphanumeric character",
    "*.example.com",
)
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
    else:
        yield from _REFERENCE(backend["resource"], f"{path}.resource", scope)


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
    for ending in ("/..", "/.") if literal else ():
        if target.endswith(ending):
            yield Invalid(f"{path}.path", target, f"cannot end with '{ending}'")
    yield from _backend(route.get("backend", EMPTY), f"{path}.backend", scope)


def _host(host: str, path: str, scope: Scope) -> Problems:
    if "*" in host:
        yield from names.check(lambda name: (*names.too_long(name, 253), *_wildcard(name)), host, path)
    else:
        yield from DNS_SUBDOMAIN(host, path, scope)


def _routes_somewhere(spec: Json, path: str, scope: Scope) -> Problems:
    if "rules" not in spec and "defaultBackend" not in spec:
        yield Invalid(path, None, "either `defaultBackend` or `rules` must be specified")


def _annotated_class(ingress: Json) -> str | None:
    name: str | None = dig(ingress, "metadata.annotations", EMPTY).get(_CLASS_ANNOTATION)
    return name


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
            or _annotated_class(obj) is not None
        ):
            return
        if name := default_class(context.stored.all("networking.k8s.io", "ingressclasses"), _DEFAULT_CLASS):
            editable(obj, "spec")["ingressClassName"] = name

    def validate_create(self, obj: Json, context: WriteContext) -> Problems:
        yield from super().validate_create(obj, context)
        if (name := _annotated_class(obj)) is not None and obj["spec"].get("ingressClassName", name) != name:
            yield Invalid(
                f"annotations.{_CLASS_ANNOTATION}", name, "must match `ingressClassName` when both are specified"
            )

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        if old is None and _annotated_class(obj) is not None and "ingressClassName" not in obj["spec"]:
            yield f"annotation \"{_CLASS_ANNOTATION}\" is deprecated, please use 'spec.ingressClassName' instead"

    def status_warnings(self, obj: Json, context: WriteContext) -> Iterator[str]:
        return sloppy_balancers(obj, context.minor)


def _parameters(ingress_class: Json) -> str:
    if (reference := dig(ingress_class, "spec.parameters")) is None:
        return NONE
    group = f".{reference['apiGroup']}" if "apiGroup" in reference else ""
    return f"{reference['kind']}{group}/{reference['name']}"


def _scoped(reference: Json, path: str, scope: Scope) -> Problems:
    yield from one_of("Cluster", "Namespace")(reach := reference["scope"], f"{path}.scope", scope)
    path, why = f"{path}.namespace", f"`parameters.scope` is set to '{reach}'"
    if reach == "Cluster" and "namespace" in reference:
        yield Forbidden(path, why)
    elif reach == "Namespace":
        yield from DNS_LABEL(reference["namespace"], path, scope) if "namespace" in reference else [Required(path, why)]


class IngressClass(Kind):
    generation_fields = ("spec",)
    defaults = Defaults(spec=Defaults(parameters=Defaults(scope="Cluster")))
    shape = section(
        "spec",
        always("controller", no_longer_than(250), domain_prefixed_path),
        optional("parameters", _REFERENCE, _scoped),
    )
    immutable = ("spec.controller",)
    columns = (NAME, shown("Controller", "spec.controller"), column("Parameters", _parameters), AGE)
