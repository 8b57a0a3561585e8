"""What a namespace gets when it is made, and loses when it is deleted."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from kvtest.api.core import Namespace
from kvtest.api.errors import AlreadyExists, ApiError, NoSuchKind
from kvtest.api.frozen import Json
from kvtest.api.objects import Kind, Object, untyped_class, view_class
from kvtest.api.syntax.times import parse_time
from kvtest.fakes.actors.control_plane.watched_kinds import deletable_kinds
from kvtest.fakes.actors.edits import condition, with_conditions, write_status
from kvtest.runtime import Context, Controller

ServiceAccount = untyped_class(Kind("v1", "ServiceAccount", "serviceaccounts"))

_FINALIZER = "kubernetes"
_SHORTEST_WAIT, _LONGEST_WAIT = 0.5, 60
_NO_FAILURES = (
    condition(
        "NamespaceDeletionDiscoveryFailure", False, "ResourcesDiscovered", "All resources successfully discovered"
    ),
    condition(
        "NamespaceDeletionGroupVersionParsingFailure",
        False,
        "ParsedGroupVersions",
        "All legacy kube types successfully parsed",
    ),
)


class ServiceAccountController(Controller):
    """Keeps a ServiceAccount called `default` in every namespace."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._namespaces = self.watch(Namespace)
        self._accounts = self.watch(ServiceAccount)
        self._namespaces.on_change(self.enqueue)
        self._accounts.on_change(self._account_changed)

    def sync(self, key: str) -> None:
        namespace = self._namespaces.get(key)
        if namespace and not namespace.deleting and not self._accounts.get(f"{key}/default"):
            with suppress(AlreadyExists):
                self.client.create(ServiceAccount(metadata={"namespace": key, "name": "default"}))

    def _account_changed(self, account: Object) -> None:
        if not self._accounts.get(account.key):
            self.queue.add(account.namespace)


class NamespaceController(Controller):
    """Empties a deleted namespace, says in its conditions what remains, and then lets it go.

    While something remains it looks again now and then, as the real one does.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._namespaces = self.watch(Namespace)
        self._namespaces.on_change(self._namespace_changed)

    def sync(self, key: str) -> None:
        namespace = self._namespaces.get(key)
        if namespace is None or not namespace.deleting or _FINALIZER not in namespace.spec.finalizers:
            return
        remaining: list[Object] = []
        failures: list[ApiError] = []
        for kind in deletable_kinds(self.client):
            try:
                remaining += self._empty(kind, key) if kind.namespaced else ()
            except ApiError as failure:  # such as a webhook's refusal, which must not shield the other kinds
                failures.append(failure)
        if remaining or failures:
            found = [*_NO_FAILURES, _what_failed(failures), *_what_remains(remaining)]
            conditions = with_conditions(namespace.status.raw.get("conditions", ()), found, self.clock.now())
            write_status(self.client, namespace, {**namespace.status.raw, "conditions": conditions})
            if failures:
                raise failures[0]
            waited = self.clock.now() - parse_time(namespace.metadata.deletion_timestamp)
            self.queue.add_after(key, min(max(waited / 2, _SHORTEST_WAIT), _LONGEST_WAIT))
            return
        finalized = namespace.copy()
        finalized.spec.finalizers.remove(_FINALIZER)
        self.client.update(finalized, subresource="finalize")

    def _empty(self, kind: Kind, namespace: str) -> list[Object]:
        """Returns what is left."""
        view = view_class(kind)
        try:
            contents = self.client.list(view, namespace)
            for obj in contents:
                if not obj.deleting:
                    self.client.delete(obj, propagation="Background")
            remaining = self.client.list(view, namespace) if contents else []
        except NoSuchKind:
            return []
        return remaining

    def _namespace_changed(self, namespace: Namespace) -> None:
        if namespace.deleting:
            self.enqueue(namespace)


def _what_failed(failures: list[ApiError]) -> Json:
    reasons = ", ".join(sorted(failure.message for failure in failures))
    why = f"Failed to delete all resource types, {len(failures)} remaining: {reasons}"
    failed = (True, "ContentDeletionFailed", why)
    done = (False, "ContentDeleted", "All content successfully deleted, may be waiting on finalization")
    return condition("NamespaceDeletionContentFailure", *(failed if failures else done))


def _what_remains(remaining: list[Object]) -> list[Json]:
    resources = Counter(f"{obj.KIND.resource}.{obj.api_version.rpartition('/')[0]}" for obj in remaining)
    finalizers = Counter(finalizer for obj in remaining for finalizer in obj.metadata.finalizers)
    content = ", ".join(sorted(f"{name} has {count} resource instances" for name, count in resources.items()))
    holds = ", ".join(sorted(f"{name} in {count} resource instances" for name, count in finalizers.items()))
    held = (True, "SomeFinalizersRemain", f"Some content in the namespace has finalizers remaining: {holds}")
    free = (False, "ContentHasNoFinalizers", "All content-preserving finalizers finished")
    left = (True, "SomeResourcesRemain", f"Some resources are remaining: {content}")
    empty = (False, "ContentRemoved", "All content successfully removed")
    return [
        condition("NamespaceContentRemaining", *(left if content else empty)),
        condition("NamespaceFinalizersRemaining", *(held if holds else free)),
    ]
