"""Validation of security contexts, and of the annotations that came before them."""

from __future__ import annotations

import re

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Problems,
    Record,
    Rule,
    Scope,
    between,
    dig,
    each,
    found_at,
    holds,
    one_of,
    optional,
    required,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import descending_path
from kvtest.fakes.apiserver.kinds.pod.windows import WINDOWS_OPTIONS
from kvtest.schema.fields import Forbidden, Invalid, Required, quote

APP_ARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"
SECCOMP_ANNOTATIONS = ("seccomp.security.alpha.kubernetes.io/pod", "container.seccomp.security.alpha.kubernetes.io/")
CONTAINER_LISTS = ("initContainers", "containers", "ephemeralContainers")

_ID = between(0, 2**31 - 1)
_SYSCTL = r"^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[\./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$"
_SHARED_SYSCTLS = {
    "hostNetwork": r"net\..*",
    "hostIPC": r"kernel\.(sem|msg(max|mnb|mni)?|shm(all|max|mni|_rmid_forced)?)|fs\.mqueue\..*",
}
_NOT_ON_WINDOWS = (
    *("appArmorProfile", "seLinuxOptions", "seccompProfile", "fsGroup", "fsGroupChangePolicy", "sysctls"),
    *("capabilities", "readOnlyRootFilesystem", "privileged", "allowPrivilegeEscalation", "procMount"),
    *("runAsUser", "runAsGroup", "supplementalGroups", "supplementalGroupsPolicy", "seLinuxChangePolicy"),
)


def _profile(key: str, name: str) -> Rule:
    kinds = required(
        "type", one_of("Localhost", "RuntimeDefault", "Unconfined"), why=f"type is required when {key} is set"
    )

    def local_file(profile: Json, path: str, scope: Scope) -> Problems:
        path, file, kind = f"{path}.localhostProfile", profile.get("localhostProfile"), profile.get("type", "")
        if kind == "Localhost" and (file is None or (not file and name == "AppArmor")):
            yield Required(path, f"must be set when {name} type is Localhost")
        elif kind == "Localhost" and name == "AppArmor" and file != str(file).strip():
            yield Invalid(path, file, "must not be padded with whitespace")
        elif kind == "Localhost" and name == "seccomp":
            yield from descending_path(str(file), path, scope)
        elif file is not None and (name == "seccomp" or kind in ("RuntimeDefault", "Unconfined")):
            shown = {"Type": kind, "LocalhostProfile": file} if name == "seccomp" else file
            yield Invalid(path, shown, f"can only be set when {name} type is Localhost")

    return Record(kinds, local_file)


def _escalation(context: Json, path: str, scope: Scope) -> Problems:
    if context.get("allowPrivilegeEscalation") is not False:
        return
    if context.get("privileged"):
        yield Invalid(path, context, "cannot set `allowPrivilegeEscalation` to false and `privileged` to true")
    if "CAP_SYS_ADMIN" in dig(context, "capabilities.add", ()):
        yield Invalid(
            path, context, "cannot set `allowPrivilegeEscalation` to false and `capabilities.Add` CAP_SYS_ADMIN"
        )


def _unmasked(mount: str, path: str, scope: Scope) -> Problems:
    if mount == "Unmasked" and scope.pod.get("hostUsers", True):
        yield Invalid(path, mount, "`hostUsers` must be false to use `Unmasked`")


def _shared_processes(context: Json, path: str, scope: Scope) -> Problems:
    if scope.pod.get("shareProcessNamespace") and scope.pod.get("hostPID"):
        yield Invalid(f"{path}.shareProcessNamespace", True, "ShareProcessNamespace and HostPID cannot both be enabled")


def _own_namespace(sysctl: str, path: str, scope: Scope) -> Problems:
    for key, names in _SHARED_SYSCTLS.items():
        if scope.pod.get(key) and re.fullmatch(names, sysctl.replace("/", ".")):
            yield Invalid(path, sysctl, f"may not be specified when '{key}' is true")


_SECCOMP = optional("seccompProfile", _profile("seccompProfile", "seccomp"))
_APP_ARMOR = optional("appArmorProfile", _profile("appArmorProfile", "AppArmor"))
_SYSCTL_NAME = holds(
    lambda name: len(name) <= 253 and re.fullmatch(_SYSCTL, name),
    f"must have at most 253 characters and match regex {_SYSCTL}",
)
CONTAINER_SECURITY = Record(
    optional("runAsUser", _ID),
    optional("runAsGroup", _ID),
    optional("procMount", one_of("Default", "Unmasked"), _unmasked),
    _SECCOMP,
    _escalation,
    optional("windowsOptions", WINDOWS_OPTIONS),
    _APP_ARMOR,
)
POD_SECURITY = Record(
    optional("fsGroup", _ID),
    optional("runAsUser", _ID),
    optional("runAsGroup", _ID),
    optional("supplementalGroups", each(_ID)),
    _shared_processes,
    optional("sysctls", each(Record(required("name", _SYSCTL_NAME, _own_namespace)), unique="name")),
    optional("fsGroupChangePolicy", one_of("Always", "OnRootMismatch")),
    _SECCOMP,
    optional("windowsOptions", WINDOWS_OPTIONS),
    _APP_ARMOR,
    optional("supplementalGroupsPolicy", one_of("Merge", "Strict")),
    optional("seLinuxChangePolicy", one_of("Recursive")),
)


def user_namespace(host_users: bool, path: str, scope: Scope) -> Problems:
    for key in ("hostNetwork", "hostPID", "hostIPC"):
        if scope.pod.get(key) and not host_users:
            shown = key if key == "hostNetwork" else f"H{key[1:]}"
            field = "`hostUsers`" if scope.minor >= 34 else "`pod.Spec.HostUsers`"
            yield Forbidden(path.removesuffix("hostUsers") + shown, f"when {field} is false")
    for key in CONTAINER_LISTS if scope.minor >= 34 and not host_users else ():
        for where, _ in found_at(scope.pod, f"{key}.*.volumeDevices", path.removesuffix(".hostUsers")):
            yield Forbidden(where, "when `hostUsers` is false")


def suits_os(os: Json, path: str, scope: Scope) -> Problems:
    name, spec = os.get("name"), path.removesuffix(".os")
    if name not in ("linux", "windows"):
        yield from one_of("linux", "windows")(name, path, scope) if name else [Required(f"{path}.name")]
        return
    for key in ("hostUsers", "hostPID", "hostIPC", "shareProcessNamespace") if name == "windows" else ():
        if key in scope.pod:
            yield Forbidden(f"{spec}.{key}", "cannot be set for a windows pod")
    holders = {spec: scope.pod}
    for key in CONTAINER_LISTS:
        holders |= {f"{spec}.{key}[{index}]": each for index, each in enumerate(scope.pod.get(key) or ())}
    for where, holder in holders.items():
        context = holder.get("securityContext", {})
        if name == "linux" and "windowsOptions" in context:
            yield Forbidden(f"{where}.securityContext.windowsOptions", "windows options cannot be set for a linux pod")
        for key in _NOT_ON_WINDOWS if name == "windows" else ():
            if key in context:
                yield Forbidden(f"{where}.securityContext.{key}", "cannot be set for a windows pod")


def pod_annotations(annotations: Json, spec: Json, path: str, scope: Scope) -> Problems:
    containers = {each.get("name") for group in CONTAINER_LISTS for each in spec.get(group) or ()}
    for key, value in annotations.items():
        if key == "kubernetes.io/config.mirror" and not spec.get("nodeName"):
            yield Invalid(f"{path}[{key}]", value, "must set spec.nodeName if mirror pod annotation is set")
        elif key == "controller.kubernetes.io/pod-deletion-cost" and not _is_cost(value):
            yield Invalid(f"{path}[{key}]", value, "must be a 32bit integer")
        elif key.startswith(SECCOMP_ANNOTATIONS) and not _is_profile(value, "docker/default"):
            yield Invalid(f"{path}.{key}", value, "must be a valid seccomp profile")
        elif key.startswith(SECCOMP_ANNOTATIONS):
            yield from descending_path(value.removeprefix("localhost/"), f"{path}.{key}", scope)
        elif key.startswith(APP_ARMOR_ANNOTATION):
            name = key.removeprefix(APP_ARMOR_ANNOTATION)
            if name not in containers:
                yield Invalid(f"{path}[{key}]", name, "container not found")
            if not _is_profile(value, ""):
                yield Invalid(f"{path}[{key}]", value, f"invalid AppArmor profile name: {quote(value)}")


def _is_cost(value: str) -> bool:
    return bool(re.fullmatch("0|-[0-9]{1,10}|[1-9][0-9]{0,9}", value)) and -(2**31) <= int(value) < 2**31


def _is_profile(value: str, also: str) -> bool:
    return value in ("runtime/default", "unconfined", also) or value.startswith("localhost/")
