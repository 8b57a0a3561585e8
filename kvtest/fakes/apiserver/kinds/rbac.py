"""Role, ClusterRole and their bindings."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, if_empty
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import Column, WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_SUBDOMAIN,
    Field,
    Problems,
    Record,
    Scope,
    always,
    as_struct,
    each,
    label_selector,
    one_of,
    optional,
    required,
    section,
    text,
)
from kvtest.schema import names
from kvtest.schema.fields import Invalid, NotSupported, Required

_GROUP = "rbac.authorization.k8s.io"
_SUBJECT_GROUPS = {"ServiceAccount": "", "User": _GROUP, "Group": _GROUP}


def _policy_rules(*, namespaced: bool) -> Field:
    def check(rule: Json, path: str, scope: Scope) -> Problems:
        if not rule.get("verbs"):
            yield Required(f"{path}.verbs", "verbs must contain at least one value")
        if urls := rule.get("nonResourceURLs"):
            if namespaced:
                yield Invalid(f"{path}.nonResourceURLs", urls, "namespaced rules cannot apply to non-resource URLs")
            if rule.keys() & {"apiGroups", "resources", "resourceNames"}:
                yield Invalid(
                    f"{path}.nonResourceURLs",
                    urls,
                    "rules cannot apply to both regular resources and non-resource URLs",
                )
            return
        for key, what in (("apiGroups", "api group"), ("resources", "resource")):
            if key not in rule:
                yield Required(f"{path}.{key}", f"resource rules must supply at least one {what}")

    return optional("rules", each(check))


def _binding(*role_kinds: str, namespaced: bool) -> Record:
    def subject(entry: Json, path: str, scope: Scope) -> Problems:
        kind, name = entry.get("kind", ""), entry.get("name")
        if not name:
            yield Required(f"{path}.name")
        if kind not in _SUBJECT_GROUPS:
            yield NotSupported(f"{path}.kind", kind, _SUBJECT_GROUPS)
            return
        if kind == "ServiceAccount" and name:
            yield from DNS_SUBDOMAIN(name, f"{path}.name", scope)
        yield from one_of(_SUBJECT_GROUPS[kind])(entry.get("apiGroup", ""), f"{path}.apiGroup", scope)
        if kind == "ServiceAccount" and not namespaced and "namespace" not in entry:
            yield Required(f"{path}.namespace")

    role = Record(
        always("apiGroup", one_of(_GROUP)),
        always("kind", one_of(*role_kinds)),
        required("name", text(names.path_segment)),
    )
    return Record(optional("roleRef", role), optional("subjects", each(subject)))


def _role_selector(selector: Json, path: str, scope: Scope) -> Problems:
    if problems := list(label_selector(selector, path, scope)):
        yield from problems
        yield Invalid(path, None, "invalid label selector.")


def _subject_group(subject: Json) -> None:
    if group := _SUBJECT_GROUPS.get(subject.get("kind", "")):
        subject.setdefault("apiGroup", group)


def _subjects(kind: str) -> Column:
    def listing(binding: Json) -> str:
        chosen = [each for each in binding.get("subjects", ()) if each["kind"] == kind]
        if kind == "ServiceAccount":
            return ", ".join(f"{each.get('namespace', '')}/{each['name']}" for each in chosen)
        return ", ".join(each["name"] for each in chosen)

    return column(f"{kind}s", listing, wide=True)


class _Rbac(Kind):
    create_on_update = True

    def name_rule(self, name: str) -> tuple[str, ...]:
        return names.path_segment(name)


class Role(_Rbac):
    shape = Record(_policy_rules(namespaced=True))

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        obj["rules"] = obj.get("rules") or None  # an empty list has an owner, but is not stored

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        self.prepare_create(obj, context)


class ClusterRole(Role):
    shape = Record(
        _policy_rules(namespaced=False),
        section(
            "aggregationRule",
            required(
                "clusterRoleSelectors",
                each(_role_selector),
                why="at least one clusterRoleSelector required if aggregationRule is non-nil",
            ),
        ),
    )


class RoleBinding(_Rbac):
    defaults = Defaults(roleRef=if_empty(apiGroup=_GROUP), subjects=Defaults(_subject_group))
    shape = _binding("Role", "ClusterRole", namespaced=True)
    columns = (
        NAME,
        column("Role", lambda binding: "{kind}/{name}".format_map(binding["roleRef"])),
        AGE,
        *map(_subjects, ("User", "Group", "ServiceAccount")),
    )

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        if obj["roleRef"] != old["roleRef"]:
            yield Invalid("roleRef", as_struct(obj["roleRef"], APIGroup="", Kind="", Name=""), "cannot change roleRef")


class ClusterRoleBinding(RoleBinding):
    shape = _binding("ClusterRole", namespaced=False)
