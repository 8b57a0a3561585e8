"""Finds the ServiceAccount that an operator is to run as."""

from __future__ import annotations

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.objects import join_key
from kvtest.cluster.backend import Backend
from kvtest.cluster.conversion import as_object


def user_of(backend: Backend, account: object) -> str:
    """`account` is an object, `namespace/name`, or a name: in the test's namespace, or else in just one other."""
    wanted = account if isinstance(account, str) else as_object(account, backend.admin).key
    known = backend.admin.list(backend.admin.resolve("ServiceAccount", "v1"))
    found = [each for each in known if each.key in (wanted, join_key(backend.namespace, wanted))]
    found = found or [each for each in known if each.name == wanted]
    if not found:
        names = [each.key if "/" in wanted else each.name for each in known]
        hint = did_you_mean(wanted, names) or " Apply it first, with its Roles and bindings."
        raise UsageError(f"there is no ServiceAccount {wanted!r}.{hint}")
    if len(found) > 1:
        raise UsageError(f"which ServiceAccount? There are: {', '.join(each.key for each in found)}.")
    return f"system:serviceaccount:{found[0].namespace}:{found[0].name}"
