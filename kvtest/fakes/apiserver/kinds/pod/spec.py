"""Validation of a pod spec, in a Pod or in a template."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    QUALIFIED_NAME,
    Problems,
    Record,
    Scope,
    always,
    annotation_map,
    as_struct,
    between,
    dig,
    each,
    holds,
    labels,
    not_empty,
    one_of,
    optional,
    required,
    unless_empty,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import ip, pattern
from kvtest.fakes.apiserver.kinds.pod.compute import pod_requirements, requirements
from kvtest.fakes.apiserver.kinds.pod.containers import containers
from kvtest.fakes.apiserver.kinds.pod.scheduling import AFFINITY, spread, toleration
from kvtest.fakes.apiserver.kinds.pod.security import POD_SECURITY, pod_annotations, suits_os, user_namespace
from kvtest.fakes.apiserver.kinds.pod.volumes import sort_volumes
from kvtest.fakes.apiserver.kinds.pod.windows import host_processes
from kvtest.schema import names
from kvtest.schema.fields import Duplicate, Forbidden, Invalid, Required

PREEMPTION_POLICY = one_of("PreemptLowerPriority", "Never")
_SEARCH_LABEL = "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?"
_search_domain = pattern(
    rf"{_SEARCH_LABEL}(\.{_SEARCH_LABEL})*",
    "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '_', '-' or '.', "
    "and must start and end with an alphanumeric character",
    "example.com",
)


def _search(domain: str, path: str, scope: Scope) -> Problems:
    if scope.minor < 33:
        yield from DNS_SUBDOMAIN(domain.removesuffix("."), path, scope)
    elif domain != ".":
        yield from names.check(lambda name: names.too_long(name, 253), domain.removesuffix("."), path)
        yield from names.check(_search_domain, domain.removesuffix("."), path)


def _dns_option(option: Json, path: str, scope: Scope) -> Problems:
    if not option.get("name"):
        yield Required(path, "must not be empty")


def _own_dns(policy: str, path: str, scope: Scope) -> Problems:
    path = path.removesuffix("Policy") + "Config"
    if policy == "None" and "dnsConfig" not in scope.pod:
        yield Required(path, "must provide `dnsConfig` when `dnsPolicy` is None")
    elif policy == "None" and not scope.pod["dnsConfig"].get("nameservers"):
        yield Required(f"{path}.nameservers", "must provide at least one DNS nameserver when `dnsPolicy` is None")


def _host_network(enabled: bool, path: str, scope: Scope) -> Problems:
    for index, container in enumerate(scope.pod.get("containers") or ()):
        for position, port in enumerate(container.get("ports", ())):
            if "hostPort" in port and port["hostPort"] != port.get("containerPort"):
                here = f"{path.removesuffix('hostNetwork')}containers[{index}].ports[{position}].hostPort"
                yield Invalid(here, port["hostPort"], "must match `containerPort` when `hostNetwork` is true")


def _scheduling_gates(gates: list[Json], path: str, scope: Scope) -> Problems:
    seen = set()
    for index, gate in enumerate(gates):
        yield from QUALIFIED_NAME(name := gate.get("name", ""), f"{path}[{index}]", scope)
        if name in seen:
            yield Duplicate(f"{path}[{index}]", name)
        seen.add(name)


def _claim_source(claim: Json, path: str, scope: Scope) -> Problems:
    shown = as_struct(claim, Name="", ResourceClaimName=None, ResourceClaimTemplateName=None)
    sources = len(claim.keys() & {"resourceClaimName", "resourceClaimTemplateName"})
    if sources > 1:
        yield Invalid(path, shown, "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified")
    elif not sources:
        yield Invalid(path, shown, "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`")


def overhead(amounts: Json, path: str, scope: Scope) -> Problems:
    return requirements({"limits": amounts}, path, scope)


_RESOURCE_CLAIM = Record(
    required("name", DNS_LABEL),
    _claim_source,
    optional("resourceClaimName", DNS_SUBDOMAIN),
    optional("resourceClaimTemplateName", DNS_SUBDOMAIN),
)
_DNS_CONFIG = Record(
    optional(
        "nameservers", holds(lambda servers: len(servers) <= 3, "must not have more than 3 nameservers"), each(ip)
    ),
    optional(
        "searches",
        holds(lambda paths: len(paths) <= 32, "must not have more than 32 search paths"),
        holds(
            lambda paths: len(" ".join(paths)) <= 2048,
            "must not have more than 2048 characters (including spaces) in the search list",
        ),
        each(_search),
    ),
    optional("options", each(_dns_option)),
)
_SPEC = Record(
    optional("resourceClaims", each(_RESOURCE_CLAIM, unique="name")),
    containers,
    optional("resources", pod_requirements),
    optional("hostNetwork", _host_network),
    optional("restartPolicy", one_of("Always", "OnFailure", "Never")),
    optional("dnsPolicy", one_of("ClusterFirstWithHostNet", "ClusterFirst", "Default", "None")),
    optional("nodeSelector", labels),
    optional("securityContext", POD_SECURITY),
    optional("affinity", AFFINITY),
    optional("dnsPolicy", _own_dns),
    optional("dnsConfig", _DNS_CONFIG),
    optional("readinessGates", each(Record(always("conditionType", QUALIFIED_NAME)))),
    optional("schedulingGates", _scheduling_gates),
    optional("topologySpreadConstraints", spread),
    host_processes,
    optional("hostUsers", user_namespace),
    optional("serviceAccountName", DNS_SUBDOMAIN),
    optional("nodeName", DNS_SUBDOMAIN),
    optional("activeDeadlineSeconds", between(1, 2**31 - 1)),
    optional("hostname", DNS_LABEL),
    optional("subdomain", DNS_LABEL),
    optional("tolerations", each(toleration)),
    optional("hostAliases", each(Record(always("ip", ip), optional("hostnames", each(DNS_SUBDOMAIN))))),
    optional("priorityClassName", DNS_SUBDOMAIN),
    optional("runtimeClassName", DNS_SUBDOMAIN),
    optional("preemptionPolicy", not_empty, unless_empty(PREEMPTION_POLICY)),
    optional("overhead", overhead),
    optional("os", suits_os),
)


def pod_spec(spec: Json, path: str, scope: Scope) -> Problems:
    volumes, problems = sort_volumes(spec.get("volumes", ()), f"{path}.volumes", scope)
    yield from problems
    yield from _SPEC(spec, path, Scope(scope.minor, spec, volumes))


def pod_template(template: Json, path: str, scope: Scope) -> Problems:
    spec, notes = template["spec"], dig(template, "metadata.annotations", {})
    yield from labels(dig(template, "metadata.labels", {}), f"{path}.labels", scope)
    yield from annotation_map(notes, f"{path}.annotations", scope)
    yield from pod_annotations(notes, spec, f"{path}.annotations", scope)
    yield from pod_spec(spec, f"{path}.spec", scope)
    if "ephemeralContainers" in spec:
        yield Forbidden(f"{path}.spec.ephemeralContainers", "ephemeral containers not allowed in pod template")
