"""What the stored Roles and bindings grant to whom. It is a snapshot: make a new one after any of them changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.selectors import Selector
from kvtest.api.wire import Caller
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.apiserver.rbac.permissions import RBAC_GROUP, RBAC_VERSION, Permission
from kvtest.fakes.apiserver.requests.identity import SERVICE_ACCOUNT, groups_of


class Grant(NamedTuple):
    """What one binding gives."""

    namespace: str
    """Empty for everywhere."""
    rules: Sequence[Json]
    problem: str
    """Why it gives nothing, if its role does not exist."""


class Policy:
    def __init__(self, server: ApiServer) -> None:
        def stored(resource: str) -> Iterable[Json]:
            return server.objects(RBAC_VERSION, resource)

        self._cluster_roles = list(stored("clusterroles"))
        self._roles = {_place(role): role for role in (*self._cluster_roles, *stored("roles"))}
        self._bindings = [*stored("clusterrolebindings"), *stored("rolebindings")]
        self._grants: dict[tuple[str, tuple[str, ...]], list[Grant]] = {}

    def allows(self, caller: Caller, wanted: Permission) -> bool:
        grants = self.grants(caller, wanted.namespace)
        return any(wanted.is_allowed_by(rule) for grant in grants for rule in grant.rules)

    def grants(self, caller: Caller, namespace: str) -> Iterator[Grant]:
        identity = (caller.username, groups_of(caller))
        if identity not in self._grants:
            bindings = (binding for binding in self._bindings if _binds(binding, *identity))
            self._grants[identity] = [self.grant_of(binding) for binding in bindings]
        return (grant for grant in self._grants[identity] if grant.namespace in ("", namespace))

    def grant_of(self, binding: Json) -> Grant:
        namespace, reference = _place(binding)[0], binding["roleRef"]
        role = self._roles.get((namespace if reference["kind"] == "Role" else "", reference["name"]))
        if role is None:
            return Grant(namespace, (), f'{reference["kind"].lower()}.{RBAC_GROUP} "{reference["name"]}" not found')
        return Grant(namespace, rules_of(role, self._cluster_roles), "")


def rules_of(role: Json, cluster_roles: Sequence[Json]) -> list[Json]:
    """Its own or, if it aggregates others, those that kube-controller-manager would come to write into it."""
    reached = [role]
    for each in reached:  # it grows, as aggregated roles aggregate others in turn
        for selector in map(Selector.from_json, each.get("aggregationRule", EMPTY).get("clusterRoleSelectors", ())):
            selected = (other for other in cluster_roles if selector.matches(other["metadata"].get("labels", EMPTY)))
            reached += [other for other in selected if not any(other is seen for seen in reached)]
    return [rule for each in reached if "aggregationRule" not in each for rule in each.get("rules") or ()]


def _place(obj: Json) -> tuple[str, str]:
    return obj["metadata"].get("namespace", ""), obj["metadata"]["name"]


def _binds(binding: Json, username: str, groups: Sequence[str]) -> bool:
    def is_meant(subject: Json) -> bool:
        if subject["kind"] == "ServiceAccount":
            return username == f"{SERVICE_ACCOUNT}{subject.get('namespace') or _place(binding)[0]}:{subject['name']}"
        return bool(subject["name"] in groups if subject["kind"] == "Group" else subject["name"] == username)

    return any(map(is_meant, binding.get("subjects") or ()))
