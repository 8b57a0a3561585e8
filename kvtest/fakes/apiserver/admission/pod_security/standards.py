"""The Pod Security Standards, in each of their versions. A control yields what a pod does that it forbids."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.admission.pod_security.labels import Standard
from kvtest.fakes.apiserver.admission.pod_security.subject import (
    Subject,
    assignments,
    distinct,
    named,
    plural,
    quoted,
    uses,
)
from kvtest.schema.values import dig


class Violation(NamedTuple):
    reason: str
    detail: str

    def __str__(self) -> str:
        return f"{self.reason} ({self.detail})"


Violations: TypeAlias = Iterator[Violation]

_DEFAULT_CAPABILITIES = (
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
)
_SAFE_VOLUMES = (
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image"),
    *("persistentVolumeClaim", "projected", "secret"),
)
# Each with the version that first allows it.
_SELINUX_TYPES = {"": 0, "container_t": 0, "container_init_t": 0, "container_kvm_t": 0, "container_engine_t": 31}
_SYSCTLS = {
    "kernel.shm_rmid_forced": 0,
    "net.ipv4.ip_local_port_range": 0,
    "net.ipv4.ip_unprivileged_port_start": 0,
    "net.ipv4.ping_group_range": 0,
    "net.ipv4.tcp_syncookies": 0,
    "net.ipv4.ip_local_reserved_ports": 27,
    "net.ipv4.tcp_fin_timeout": 29,
    "net.ipv4.tcp_keepalive_intvl": 29,
    "net.ipv4.tcp_keepalive_probes": 29,
    "net.ipv4.tcp_keepalive_time": 29,
    "net.ipv4.tcp_rmem": 32,
    "net.ipv4.tcp_wmem": 32,
}
_HANDLERS = ("livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop")


def violations(pod: Json, standard: Standard, server: int) -> list[Violation]:
    """In the order in which a real server lists them. `pod` may be a template."""
    subject = Subject(pod, standard.minor(server), server)
    controls = [control for control, since in _BASELINE.items() if subject.minor >= since]
    if standard.level == "restricted":
        stricter = [control for control, since in _RESTRICTED.items() if subject.minor >= since]
        controls = [control for control in controls if _SUPERSEDED_BY.get(control) not in stricter]
        is_windows = subject.minor >= 25 and dig(subject.spec, "os.name") == "windows"
        controls += [control for control in stricter if not (is_windows and control in _FOR_LINUX)]
    return [violation for control in controls for violation in control(subject)]


def _is_unconfined(profile_type: str) -> bool:
    return profile_type not in ("RuntimeDefault", "Localhost")


def _app_armor(pod: Subject) -> Violations:
    keys = [
        key
        for key, value in pod.annotations.items()
        if key.startswith("container.apparmor.security.beta.kubernetes.io/")
        and not (value in ("", "runtime/default") or value.startswith("localhost/"))
    ]
    who, types = pod.setting("appArmorProfile.type", _is_unconfined)
    if values := [*distinct(types), *assignments(pod.annotations, keys)]:
        who = " and ".join(filter(None, (who, plural("annotation", keys) if keys else "")))
        detail = f"{who} must not set AppArmor profile type to {quoted(values)}"
        yield Violation(plural("forbidden AppArmor profile", values), detail if pod.server >= 30 else ", ".join(values))


def _added_beyond(pod: Subject, *allowed: str) -> str:
    who, added = pod.containers_with(
        lambda each: [name for name in dig(each, "securityContext.capabilities.add") or () if name not in allowed]
    )
    return who and f"{who} must not include {quoted(distinct(added))} in securityContext.capabilities.add"


def _default_capabilities(pod: Subject) -> Violations:
    if detail := _added_beyond(pod, *_DEFAULT_CAPABILITIES):
        yield Violation("non-default capabilities", detail)


def _host_namespaces(pod: Subject) -> Violations:
    if shared := [f"{key}=true" for key in ("hostNetwork", "hostPID", "hostIPC") if pod.spec.get(key)]:
        yield Violation("host namespaces", ", ".join(shared))


def _host_paths(pod: Subject) -> Violations:
    if names := [volume["name"] for volume in pod.spec.get("volumes", ()) if "hostPath" in volume]:
        yield Violation("hostPath volumes", named("volume", names))


def _host_ports(pod: Subject) -> Violations:
    who, ports = pod.containers_with(
        lambda each: [port["hostPort"] for port in each.get("ports", ()) if port.get("hostPort")]
    )
    if ports := distinct(ports):
        yield Violation("hostPort", f"{uses(who)} {plural('hostPort', ports)} {', '.join(ports)}")


def _probe_hosts(pod: Subject) -> Violations:
    paths = [f"{handler}.{action}.host" for handler in _HANDLERS for action in ("httpGet", "tcpSocket")]
    found = [(each["name"], host) for each in pod.containers for path in paths if (host := dig(each, path))]
    if found:
        names, hosts = map(distinct, zip(*found, strict=True))
        reason = "probe or lifecycle host"
        yield Violation(reason, f"{uses(named('container', names))} {named(reason, hosts)}")


def _privileged(pod: Subject) -> Violations:
    if who := pod.setting("privileged").who:
        yield Violation("privileged", f"{who} must not set securityContext.privileged=true")


def _proc_mount(pod: Subject) -> Violations:
    who, mounts = pod.setting("procMount", lambda mount: mount != "Default")
    if who:
        yield Violation("procMount", f"{who} must not set securityContext.procMount to {quoted(distinct(mounts))}")


def _selinux(pod: Subject) -> Violations:
    def has_bad_type(options: Json) -> bool:
        return _SELINUX_TYPES.get(options.get("type", ""), pod.minor + 1) > pod.minor

    who, found = pod.setting("seLinuxOptions", lambda each: has_bad_type(each) or each.get("user") or each.get("role"))
    if who:
        types = named("type", distinct(each["type"] for each in found if has_bad_type(each)))
        others = [f"{key} may not be set" for key in ("user", "role") if any(each.get(key) for each in found)]
        what = "; ".join(filter(None, (types, *others)))
        yield Violation("seLinuxOptions", f"{who} set forbidden securityContext.seLinuxOptions: {what}")


def _no_unconfined_seccomp(pod: Subject) -> Violations:
    if pod.minor < 19:
        yield from _seccomp_annotations(pod)
        return
    who, types = pod.setting("seccompProfile.type", _is_unconfined)
    if who:
        detail = f"{who} must not set securityContext.seccompProfile.type to {quoted(distinct(types))}"
        yield Violation("seccompProfile", detail)


def _seccomp_annotations(pod: Subject) -> Violations:
    keys = ["seccomp.security.alpha.kubernetes.io/pod"]
    keys += [f"container.seccomp.security.alpha.kubernetes.io/{each['name']}" for each in pod.containers]
    allowed = ("runtime/default", "docker/default")
    values = {key: pod.annotations[key] for key in keys if key in pod.annotations}
    if bad := [key for key, value in values.items() if not (value in allowed or value.startswith("localhost/"))]:
        detail = f"forbidden {plural('annotation', bad)} {', '.join(assignments(values, bad))}"
        yield Violation("seccompProfile", detail)


def _sysctls(pod: Subject) -> Violations:
    names = [each["name"] for each in dig(pod.spec, "securityContext.sysctls") or ()]
    if unsafe := [name for name in names if _SYSCTLS.get(name, pod.minor + 1) > pod.minor]:
        yield Violation("forbidden sysctls", ", ".join(unsafe))


def _host_process(pod: Subject) -> Violations:
    if who := pod.setting("windowsOptions.hostProcess").who:
        yield Violation("hostProcess", f"{who} must not set securityContext.windowsOptions.hostProcess=true")


def _no_escalation(pod: Subject) -> Violations:
    path = "securityContext.allowPrivilegeEscalation"
    if who := pod.containers_where(lambda each: dig(each, path) is not False):
        yield Violation("allowPrivilegeEscalation != false", f"{who} must set {path}=false")


def _no_capabilities(pod: Subject) -> Violations:
    path = "securityContext.capabilities.drop"
    who = pod.containers_where(lambda each: "ALL" not in (dig(each, path) or ()))
    details = (who and f'{who} must set {path}=["ALL"]', _added_beyond(pod, "NET_BIND_SERVICE"))
    if any(details):
        yield Violation("unrestricted capabilities", "; ".join(filter(None, details)))


def _safe_volumes(pod: Subject) -> Violations:
    if volumes := [each for each in pod.spec.get("volumes", ()) if each.keys().isdisjoint(_SAFE_VOLUMES)]:
        who = named("volume", [each["name"] for each in volumes])
        types = distinct(min(each.keys() - {"name"}, default="unknown") for each in volumes)
        yield Violation("restricted volume types", f"{uses(who)} {named('restricted volume type', types)}")


def _non_root(pod: Subject) -> Violations:
    if who := pod.setting("runAsNonRoot", lambda value: not value).who:
        yield Violation("runAsNonRoot != true", f"{who} must not set securityContext.runAsNonRoot=false")
    elif who := pod.left_unset("runAsNonRoot"):
        yield Violation("runAsNonRoot != true", f"pod or {who} must set securityContext.runAsNonRoot=true")


def _non_root_user(pod: Subject) -> Violations:
    if who := pod.setting("runAsUser", lambda user: user == 0).who:
        yield Violation("runAsUser=0", f"{who} must not set runAsUser=0")


def _confining_seccomp(pod: Subject) -> Violations:
    if unconfined := list(_no_unconfined_seccomp(pod)):
        yield from unconfined
    elif who := pod.left_unset("seccompProfile"):
        detail = f'pod or {who} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost"'
        yield Violation("seccompProfile", detail)


Control: TypeAlias = Callable[[Subject], Violations]

# Each with the version that brought it in.
_BASELINE: dict[Control, int] = {
    _app_armor: 0,
    _default_capabilities: 0,
    _host_namespaces: 0,
    _host_paths: 0,
    _host_ports: 0,
    _probe_hosts: 34,
    _privileged: 0,
    _proc_mount: 0,
    _selinux: 0,
    _no_unconfined_seccomp: 0,
    _sysctls: 0,
    _host_process: 0,
}
_RESTRICTED: dict[Control, int] = {
    _no_escalation: 8,
    _no_capabilities: 22,
    _safe_volumes: 0,
    _non_root: 0,
    _non_root_user: 23,
    _confining_seccomp: 19,
}
_SUPERSEDED_BY: dict[Control, Control] = {
    _default_capabilities: _no_capabilities,
    _host_paths: _safe_volumes,
    _no_unconfined_seccomp: _confining_seccomp,
}
_FOR_LINUX = (_no_escalation, _no_capabilities, _confining_seccomp)
