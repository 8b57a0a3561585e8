"""Validation of a pod's containers."""

from __future__ import annotations

from itertools import chain

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    POSITIVE,
    Problems,
    Record,
    Rule,
    Scope,
    always,
    counts,
    each,
    forbidden,
    holds,
    one_of,
    optional,
    required,
    single_choice,
    text,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import PORT, PORT_NAME, PROTOCOL, pattern, port_or_name
from kvtest.fakes.apiserver.kinds.pod.compute import requirements
from kvtest.fakes.apiserver.kinds.pod.environment import ENV, ENV_FROM
from kvtest.fakes.apiserver.kinds.pod.security import CONTAINER_SECURITY
from kvtest.fakes.apiserver.kinds.pod.volumes import attachments
from kvtest.schema.fields import Duplicate, Forbidden, Invalid, NotFound, Required

_HEADER = pattern(
    "[-A-Za-z0-9]+", "a valid HTTP header must consist of alphanumeric characters or '-'", "X-Header-Name"
)


def _header(header: Json, path: str, scope: Scope) -> Problems:
    yield from text(_HEADER)(header.get("name", ""), path, scope)


def _sleep(action: Json, path: str, scope: Scope) -> Problems:
    seconds, grace = action.get("seconds", 0), scope.pod["terminationGracePeriodSeconds"]
    least, words = (0, "non-negative") if scope.minor >= 33 else (1, "greater than 0")
    if not least <= seconds <= grace:
        yield Invalid(path, seconds, f"must be {words} and less than terminationGracePeriodSeconds ({grace})")


_HANDLER = single_choice(
    {
        "exec": Record(required("command")),
        "httpGet": Record(
            always("port", port_or_name, zero=0),
            optional("scheme", one_of("HTTP", "HTTPS")),
            optional("httpHeaders", each(_header, indexed=False)),
        ),
        "tcpSocket": Record(always("port", port_or_name, zero=0)),
        "grpc": Record(always("port", PORT, zero=0)),
        "sleep": _sleep,
    },
    "handler type",
)
_PROBE = Record(
    _HANDLER,
    counts("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"),
    optional("terminationGracePeriodSeconds", POSITIVE),
)
_PASSES_AT_ONCE = Record(optional("successThreshold", holds(lambda count: count == 1, "must be 1")))
_KILLS_NOTHING = Record(
    optional("terminationGracePeriodSeconds", holds(lambda _: False, "must not be set for readinessProbes"))
)
_SUPERVISION = Record(
    optional("lifecycle", Record(optional("postStart", _HANDLER), optional("preStop", _HANDLER))),
    optional("livenessProbe", _PROBE, _PASSES_AT_ONCE),
    optional("readinessProbe", _PROBE, _KILLS_NOTHING),
    optional("startupProbe", _PROBE, _PASSES_AT_ONCE),
)
_SUPERVISED = ("lifecycle", "livenessProbe", "readinessProbe", "startupProbe")
_PORT = Record(
    optional("name", PORT_NAME),
    required("containerPort", PORT),
    optional("hostPort", PORT),
    required("protocol", PROTOCOL),
)


def _resize_policies(policies: list[Json], path: str, scope: Scope) -> Problems:
    seen = set()
    for index, policy in enumerate(policies):
        name, restart = policy.get("resourceName", ""), policy.get("restartPolicy", "")
        if name in seen:
            yield Duplicate(f"{path}[{index}]", name)
        seen.add(name)
        yield from one_of("cpu", "memory")(name, path, scope) if name else [Required(path)]
        yield from one_of("NotRequired", "RestartContainer")(restart, path, scope) if restart else [Required(path)]
        if scope.pod["restartPolicy"] == "Never" and restart != "NotRequired":
            yield Invalid(path, restart, "must be 'NotRequired' when `restartPolicy` is 'Never'")


_COMMON = Record(
    required("name", DNS_LABEL),
    required("image"),
    optional("terminationMessagePolicy", one_of("File", "FallbackToLogsOnError")),
    optional("ports", each(_PORT, unique="name")),
    optional("env", ENV),
    optional("envFrom", ENV_FROM),
    attachments,
    optional("imagePullPolicy", one_of("Always", "IfNotPresent", "Never")),
    optional("resources", requirements),
    optional("resizePolicy", _resize_policies),
    optional("securityContext", CONTAINER_SECURITY),
)
_MAIN = Record(_SUPERVISION, optional("restartPolicy", forbidden("may not be set for non-init containers")))
_SIDECAR = Record(optional("restartPolicy", one_of("Always")))
_RUNS_ONCE = Record(
    *(
        optional(key, forbidden("may not be set for init containers without restartPolicy=Always"))
        for key in _SUPERVISED
    )
)
_NOT_EPHEMERAL = ("ports", "resources", "resizePolicy", "restartPolicy", *_SUPERVISED[1:], "lifecycle")


def _init(container: Json, path: str, scope: Scope) -> Problems:
    yield from _SIDECAR(container, path, scope)
    yield from _host_ports({path: container})
    sidecar = container.get("restartPolicy") == "Always"
    yield from (_SUPERVISION if sidecar else _RUNS_ONCE)(container, path, scope)


def _ephemeral(container: Json, path: str, scope: Scope) -> Problems:
    others = chain(scope.pod.get("containers") or (), scope.pod.get("initContainers", ()))
    if (target := container.get("targetContainerName")) and all(each.get("name") != target for each in others):
        yield NotFound(f"{path}.targetContainerName", target)
    for key in _NOT_EPHEMERAL:
        if container.get(key) or (key in container and key not in ("resources", "restartPolicy")):  # even if empty
            yield Forbidden(f"{path}.{key}", "cannot be set for an Ephemeral Container")
    for index, mount in enumerate(container.get("volumeMounts", ())):
        for key in ("subPath", "subPathExpr"):
            if key in mount:
                yield Forbidden(f"{path}.volumeMounts[{index}].{key}", "cannot be set for an Ephemeral Container")


def _host_ports(containers: dict[str, Json]) -> Problems:
    taken = set()
    for path, container in containers.items():
        for index, port in enumerate(container.get("ports", ())):
            if "hostPort" in port:
                binding = f"{port['protocol']}/{port.get('hostIP', '')}/{port['hostPort']}"
                if binding in taken:
                    yield Duplicate(f"{path}.ports[{index}].hostPort", binding)
                taken.add(binding)


_ROLES: dict[str, Rule] = {"containers": _MAIN, "initContainers": _init, "ephemeralContainers": _ephemeral}


def containers(spec: Json, path: str, scope: Scope) -> Problems:
    """The rule for all three lists of containers, which share one set of names."""
    if not spec.get("containers"):
        yield Required(f"{path}.containers")
    seen = set()
    for key, role in _ROLES.items():
        if not (listed := spec.get(key)):
            continue
        placed = {f"{path}.{key}[{index}]": container for index, container in enumerate(listed)}
        for here, container in placed.items():
            yield from _COMMON(container, here, scope)
            if (name := container.get("name", "")) in seen:
                yield Duplicate(f"{here}.name", name)
            seen.add(name)
            yield from role(container, here, scope)
        if key == "containers":
            yield from _host_ports(placed)
