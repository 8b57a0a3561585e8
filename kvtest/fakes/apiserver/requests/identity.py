"""The groups that a caller is in."""

from __future__ import annotations

from kvtest.api.wire import Caller

SERVICE_ACCOUNT = "system:serviceaccount:"


def groups_of(caller: Caller) -> tuple[str, ...]:
    """With those that authentication adds. A user with no name is only asked about, and has just the groups given."""
    groups = caller.groups
    if not caller.name or "system:unauthenticated" in groups:
        return groups
    if not groups and caller.username.startswith(SERVICE_ACCOUNT):
        groups = ("system:serviceaccounts", f"system:serviceaccounts:{caller.username.split(':')[2]}")
    return tuple(dict.fromkeys((*groups, "system:authenticated")))
