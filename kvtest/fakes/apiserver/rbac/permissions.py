"""One thing that a caller may want to do, and whether a policy rule allows it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from kvtest.api.frozen import Json
from kvtest.api.syntax.selectors import parse_fields
from kvtest.api.wire import Request

RBAC_GROUP = "rbac.authorization.k8s.io"
RBAC_VERSION = f"{RBAC_GROUP}/v1"


class Permission(NamedTuple):
    verb: str
    group: str
    resource: str
    """With its subresource, if any: `pods/log`. A path, such as `/metrics`, stands for itself."""
    namespace: str = ""
    name: str = ""

    def is_allowed_by(self, rule: Json) -> bool:
        if not _lists(rule, "verbs", self.verb):
            return False
        if self.resource.startswith("/"):
            return any(_is_path_within(self.resource, url) for url in rule.get("nonResourceURLs") or ())
        _, slash, subresource = self.resource.partition("/")
        of_any_resource = bool(slash) and f"*/{subresource}" in (rule.get("resources") or ())
        names = rule.get("resourceNames")
        return (
            _lists(rule, "apiGroups", self.group)
            and (_lists(rule, "resources", self.resource) or of_any_resource)
            and (not names or self.name in names)
        )


def needed_for(request: Request) -> Permission:
    resource = f"{request.resource}/{request.subresource}" if request.subresource else request.resource
    group = request.api_version.rpartition("/")[0]
    is_a_namespace = (group, request.resource) == ("", "namespaces")  # so a Role in it can grant access to it
    namespace = request.name if is_a_namespace and request.name else request.namespace
    return Permission(request.verb, group, resource, namespace, request.name or _selected_name(request))


def granted_by(rule: Json, namespace: str) -> Iterator[Permission]:
    """Wildcards stay as they are, so only a wildcard allows them."""
    verbs = rule.get("verbs") or ()
    for group in rule.get("apiGroups") or ():
        for resource in rule.get("resources") or ():
            for verb in verbs:
                for name in rule.get("resourceNames") or ("",):
                    yield Permission(verb, group, resource, namespace, name)
    for url in rule.get("nonResourceURLs") or ():
        yield from (Permission(verb, "", url if url.startswith("/") else f"/{url}") for verb in verbs)


def _selected_name(request: Request) -> str:
    """A list or a watch that selects one name is a request for that name."""
    if request.verb in ("list", "watch") and (selector := request.params.get("fieldSelector")):
        with suppress(ValueError):
            for term in parse_fields(selector).requirements:
                if (term.key, term.operator) == ("metadata.name", "In"):
                    return term.values[0]
    return ""


def _lists(rule: Json, field: str, value: str) -> bool:
    listed = rule.get(field) or ()
    return value in listed or "*" in listed


def _is_path_within(path: str, pattern: str) -> bool:
    return path == pattern or (pattern.endswith("*") and path.startswith(pattern.rstrip("*")))
