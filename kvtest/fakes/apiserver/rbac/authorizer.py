"""Decides requests as the RBAC authorizer of a real server does, in its words.

- Members of `system:masters` may do everything, and no Role is read for them.
- A change to a Role or a binding takes effect with the next request.
- Nobody may grant what they do not hold themselves, unless they may `escalate` or `bind`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from kvtest.api.errors import Forbidden
from kvtest.api.frozen import Json
from kvtest.api.wire import Caller, Request
from kvtest.fakes.apiserver import ApiServer, Commit, statuses
from kvtest.fakes.apiserver.rbac.permissions import RBAC_GROUP, RBAC_VERSION, Permission, granted_by, needed_for
from kvtest.fakes.apiserver.rbac.policy import Policy
from kvtest.fakes.apiserver.requests.identity import groups_of
from kvtest.schema.fields import quote

ADMINISTRATORS = "system:masters"

_EVERYTHING: Json = {"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"], "nonResourceURLs": ["*"]}


class Authorizer:
    def __init__(self, server: ApiServer, on_refusal: Callable[[Caller, Forbidden], None]) -> None:
        """Plugs itself into the server."""
        self.needed: dict[str, set[Permission]] | None = None
        """Once this is set, it gathers what each caller asked for, by the caller's name."""
        self._server = server
        self._on_refusal = on_refusal
        self._policy: Policy | None = None
        server.authorizer = self.authorize
        server.guard_grants(self.check_grant)

    def authorize(self, request: Request) -> None:
        caller = request.caller
        if self.needed is not None:
            self.needed.setdefault(caller.name, set()).add(needed_for(request))
        if ADMINISTRATORS in caller.groups or self.policy.allows(caller, wanted := needed_for(request)):
            return
        scope = f"in the namespace {quote(wanted.namespace)}" if wanted.namespace else "at the cluster scope"
        why = (
            f"User {quote(caller.username)} cannot {wanted.verb} resource {quote(wanted.resource)} "
            f"in API group {quote(wanted.group)} {scope}"
        )
        if problems := self._problems(caller, wanted.namespace):
            why += f": RBAC: {problems[0]}" if len(problems) == 1 else f": RBAC: [{', '.join(problems)}]"
        self._refuse(request, wanted.name, why)

    def check_grant(self, request: Request, obj: Json, old: Json | None) -> None:
        """Asked before a Role, a ClusterRole or a binding is stored."""
        caller, name = request.caller, obj["metadata"]["name"]
        if (ADMINISTRATORS in caller.groups and self.needed is None) or _grants_the_same(obj, old):
            return
        if reference := obj.get("roleRef"):
            waiver = Permission(
                "bind", RBAC_GROUP, f"{reference['kind'].lower()}s", request.namespace, reference["name"]
            )
            _, rules, problem = self.policy.grant_of(obj)
        else:
            waiver = needed_for(request)._replace(verb="escalate")
            rules, problem = obj.get("rules") or (), ""
        granted = [permission for rule in rules for permission in granted_by(rule, request.namespace)]
        if self.needed is not None:
            self.needed.setdefault(caller.name, set()).update([waiver] if problem else granted)
        if ADMINISTRATORS in caller.groups or self.policy.allows(caller, waiver):
            return
        if problem:
            raise statuses.not_found(statuses.Subject(RBAC_GROUP, request.resource), obj["roleRef"]["name"])
        if missing := self._not_held(caller, granted):
            self._refuse(request, name, _escalation(caller, missing, self._problems(caller, request.namespace)))
        if "aggregationRule" in obj and self._not_held(caller, granted_by(_EVERYTHING, "")):
            self._refuse(request, name, "must have cluster-admin privileges to use the aggregationRule")

    @property
    def policy(self) -> Policy:
        if (policy := self._policy) is None:
            policy = self._policy = Policy(self._server)
            if self._saw_commit not in self._server.observers:
                self._server.observers.insert(0, self._saw_commit)  # before any observer that might call back in
        return policy

    def forget_policy(self) -> None:
        self._policy = None

    def _saw_commit(self, commit: Commit) -> None:
        if (commit.new or commit.old or {}).get("apiVersion") == RBAC_VERSION:
            self.forget_policy()

    def _not_held(self, caller: Caller, permissions: Iterable[Permission]) -> list[Permission]:
        return [permission for permission in permissions if not self.policy.allows(caller, permission)]

    def _problems(self, caller: Caller, namespace: str) -> list[str]:
        return list(dict.fromkeys(grant.problem for grant in self.policy.grants(caller, namespace) if grant.problem))

    def _refuse(self, request: Request, name: str, why: str) -> None:
        subject = statuses.Subject(request.api_version.rpartition("/")[0], request.resource)
        refusal = statuses.forbidden(subject, name, why)
        if request.caller.name:  # an access review asks about a user, but nobody is calling
            self._on_refusal(request.caller, refusal)
        raise refusal


def _grants_the_same(obj: Json, old: Json | None) -> bool:
    """A write that touches only owners and finalizers is not checked, for the garbage collector's sake."""

    def without_bookkeeping(version: Json) -> Json:
        return {**version, "metadata": [version["metadata"].get(field) for field in ("labels", "annotations")]}

    return old is not None and without_bookkeeping(obj) == without_bookkeeping(old)


def _escalation(caller: Caller, missing: Iterable[Permission], problems: list[str]) -> str:
    verbs: dict[Permission, list[str]] = {}
    for permission in missing:
        # The server gathers the verbs on one resource, but not those on a path.
        key = permission if permission.resource.startswith("/") else permission._replace(verb="")
        verbs.setdefault(key, []).append(permission.verb)
    lines = sorted({_described(permission, its_verbs) for permission, its_verbs in verbs.items()})
    who = f"user {quote(caller.username)} (groups={_go_list(groups_of(caller))})"
    unresolved = f"; resolution errors: [{', '.join(problems)}]" if problems else ""
    return "\n".join([f"{who} is attempting to grant RBAC permissions not currently held:", *lines]) + unresolved


def _described(permission: Permission, verbs: list[str]) -> str:
    if permission.resource.startswith("/"):
        return f"{{NonResourceURLs:{_go_list([permission.resource])}, Verbs:{_go_list(verbs)}}}"
    fields = [f"APIGroups:{_go_list([permission.group])}", f"Resources:{_go_list([permission.resource])}"]
    if permission.name:
        fields.append(f"ResourceNames:{_go_list([permission.name])}")
    return f"{{{', '.join(fields)}, Verbs:{_go_list(verbs)}}}"


def _go_list(texts: Iterable[str]) -> str:
    return f"[{' '.join(map(quote, texts))}]"
