"""Validation of the options for Windows containers."""

from __future__ import annotations

import re

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Problems,
    Record,
    Scope,
    dig,
    holds,
    optional,
)
from kvtest.schema.fields import Invalid

_HOST_PROCESS = "securityContext.windowsOptions.hostProcess"
_NETBIOS_NAME = r'[^\\/:*?"<>|.][^\\/:*?"<>|]{0,14}'
_LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
_NOT_IN_A_USER = '"/\\:;|=,+*?<>@[]'


def _user_name(name: str, path: str, scope: Scope) -> Problems:
    *domains, user = name.split("\\")
    malformed = {
        "cannot be an empty string": not name,
        "cannot contain control characters": re.search("[\0-\x1f\x7f]", name),
        "cannot contain more than one backslash": len(domains) > 1,
    }
    if complaint := next((complaint for complaint, found in malformed.items() if found), None):
        yield Invalid(path, name, f"runAsUserName {complaint}")
        return
    faults = {
        "Domain length must be under 256 characters": any(len(domain) >= 256 for domain in domains),
        "Domain doesn't match the NetBios nor the DNS format": any(
            not re.fullmatch(rf"{_NETBIOS_NAME}|{_LABEL}(\.{_LABEL})*", domain) for domain in domains
        ),
        "User cannot be empty": not user,
        "User length must not be longer than 104 characters": len(user) > 104,
        "User cannot contain only periods or spaces": user and not user.strip(". "),
        'User cannot contain the following characters: "/\\:;|=,+*?<>@[]': set(user) & set(_NOT_IN_A_USER),
    }
    yield from (Invalid(path, name, f"runAsUserName's {fault}") for fault, found in faults.items() if found)


WINDOWS_OPTIONS = Record(
    optional("gmsaCredentialSpecName", DNS_SUBDOMAIN),
    optional(
        "gmsaCredentialSpec",
        holds(bool, "gmsaCredentialSpec cannot be an empty string"),
        holds(lambda spec: len(spec) <= 64 * 1024, "gmsaCredentialSpec size must be under 64 KiB"),
    ),
    optional("runAsUserName", _user_name),
)


def host_processes(spec: Json, path: str, scope: Scope) -> Problems:
    """Either every container runs as a process of the host, on its network, or none does."""
    shared, on_host = dig(spec, _HOST_PROCESS), []
    for key in ("initContainers", "containers", "ephemeralContainers"):
        for index, container in enumerate(spec.get(key) or ()):
            own = dig(container, _HOST_PROCESS, shared)
            if shared is not None and own != shared:
                why = f"pod hostProcess value must be identical if both are specified, was {str(shared).lower()}"
                yield Invalid(f"{path}.{key}[{index}].{_HOST_PROCESS}", own, why)
            on_host.append(own)
    if not any(on_host):
        return
    if not all(on_host):
        why = "If pod contains any hostProcess containers then all containers must be HostProcess containers"
        yield Invalid(path, "", why)
    if not spec.get("hostNetwork"):
        why = "hostNetwork must be true if pod contains any hostProcess containers"
        yield Invalid(f"{path}.hostNetwork", False, why)
