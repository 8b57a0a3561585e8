"""Finds the ServiceAccount that an operator is to run as."""

from __future__ import annotations

from collections.abc import Sequence

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.frozen import Json
from kvtest.api.objects import join_key, view_of
from kvtest.clients.models import as_object
from kvtest.cluster.backend import Backend
from kvtest.cluster.objects.seeding import Seeder
from kvtest.fakes.apiserver.rbac.permissions import RBAC_VERSION
from kvtest.fakes.apiserver.rbac.policy import rules_of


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
    if "fake-server" not in backend.offers and "own-controllers" in backend.offers:
        _aggregate_roles(backend)
    return _user(found[0].namespace, found[0].name)


def install_roles(backend: Backend, manifests: Sequence[Json]) -> str:
    """Returns the user of the ServiceAccount that is among them."""
    objects = [view_of(manifest) for manifest in manifests]
    accounts = [obj for obj in objects if obj.kind == "ServiceAccount"]
    if len(accounts) != 1:
        raise UsageError(f"a bundle's roles() must have one ServiceAccount, not {len(accounts)}")
    Seeder(backend.transport, backend.namespace).seed_missing(objects)
    return _user(accounts[0].namespace or backend.namespace, accounts[0].name)


def _user(namespace: str, name: str) -> str:
    return f"system:serviceaccount:{namespace}:{name}"


def _aggregate_roles(backend: Backend) -> None:
    """A bare API server has no controller to fill in the aggregated ClusterRoles, such as `edit` and `view`."""
    roles = backend.admin.list(backend.admin.resolve("ClusterRole", RBAC_VERSION))
    for role in roles:
        if "aggregationRule" in role.raw and (rules := rules_of(role.raw, [each.raw for each in roles])):
            backend.admin.patch(role, {"rules": rules})
