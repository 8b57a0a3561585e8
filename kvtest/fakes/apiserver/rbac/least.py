"""Writes the least Roles that allow a set of permissions, as manifests."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterator

from kvtest.fakes.apiserver.rbac.permissions import RBAC_VERSION, Permission

OWN_NAMESPACE = "."
"""Stands for whichever namespace a test had. Its Role names no namespace."""

_VERB_ORDER = ("get", "list", "watch", "create", "update", "patch", "delete", "deletecollection")


def least_roles(name: str, needed: Collection[Permission]) -> str:
    """A ClusterRole for what was asked outside any namespace, and a Role for the rest in each.

    Objects' names are left out, since a test's are made up.
    """
    by_namespace: dict[str, set[Permission]] = defaultdict(set)
    for permission in needed:
        by_namespace[permission.namespace].add(permission._replace(namespace="", name=""))
    everywhere = by_namespace.get("", set())
    documents = []
    for namespace, permissions in sorted(by_namespace.items()):
        if left := (permissions - everywhere if namespace else permissions):
            documents.append("\n".join(_manifest(name, namespace, left)))
    return "\n".join(documents)


def _manifest(name: str, namespace: str, permissions: Collection[Permission]) -> Iterator[str]:
    yield from ("---", f"apiVersion: {RBAC_VERSION}", f"kind: {'Role' if namespace else 'ClusterRole'}")
    yield from ("metadata:", f"  name: {json.dumps(name)}")
    if namespace not in ("", OWN_NAMESPACE):
        yield f"  namespace: {json.dumps(namespace)}"
    yield "rules:"
    for (group, verbs), resources in _rules(permissions).items():
        if resources[0].startswith("/"):
            yield f"- nonResourceURLs: {json.dumps(resources)}"
        else:
            yield from (f"- apiGroups: {json.dumps([group])}", f"  resources: {json.dumps(resources)}")
        yield f"  verbs: {json.dumps(verbs)}"


def _rules(permissions: Collection[Permission]) -> dict[tuple[str, tuple[str, ...]], list[str]]:
    """The resources of one group that need the same verbs share a rule. Paths count as a group of their own."""
    verbs = defaultdict(list)
    for permission in sorted(permissions, key=_order):
        group = "/" if permission.resource.startswith("/") else permission.group
        verbs[group, permission.resource].append(permission.verb)
    rules = defaultdict(list)
    for (group, resource), its_verbs in verbs.items():
        rules[group, tuple(its_verbs)].append(resource)
    return rules


def _order(permission: Permission) -> tuple[str, str, int, str]:
    verb = permission.verb
    return permission.group, permission.resource, (*_VERB_ORDER, verb).index(verb), verb
