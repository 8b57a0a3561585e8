"""The ways in which a test says which pods or guests it means."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from kvtest.api.answers import is_true, require_plain, source_of
from kvtest.api.errors import NoSuchKind, UsageError
from kvtest.api.frozen import Json
from kvtest.api.objects import Object, OwnerReference, join_key
from kvtest.api.syntax.selectors import parse_labels
from kvtest.api.wire import Caller
from kvtest.clients.models import as_object
from kvtest.fakes.actors.fates import Choice
from kvtest.runtime.client import Client

if TYPE_CHECKING:
    from kvtest.cluster.cluster import Cluster

Which: TypeAlias = Object | Json | str | Callable[[Any], object] | None
"""An object, created yet or not; a direct or indirect owner; a label selector; a predicate; or `None` for all."""


def choose(cluster: Cluster, kind: type[Object], which: Which) -> Choice:
    if which is None:
        return Choice(kind, lambda _: True)
    if isinstance(which, str):
        return _labelled(kind, which)
    if callable(which):
        require_plain(which, "a predicate")
        warn = cluster.backend.doubts.warn
        return Choice(kind, lambda obj: is_true(which(obj), which, warn), text=source_of(which))
    given = as_object(which, cluster.client)
    namespaced = cluster.client.kind_of(given).namespaced
    if namespaced and not given.namespace:
        given.metadata.namespace = cluster.namespace
    if not given.name:
        raise UsageError(f"which {given.kind}? Give it a name, or pass the object that create returned")
    if given.kind == kind.KIND.name:
        return Choice(kind, lambda obj: obj.key == given.key and given.uid in ("", obj.uid), given.key, str(given))
    descends = _Lineage(Client(cluster.client.transport, Caller("kvtest")), given).includes
    return Choice(kind, lambda obj: given.namespace in ("", obj.namespace) and descends(obj), text=f"what {given} owns")


def _labelled(kind: type[Object], text: str) -> Choice:
    try:
        selector = parse_labels(text)
    except ValueError as error:
        raise UsageError(f"{text!r} is not a label selector such as 'app=web': {error}") from None
    reading = "" if "=" in text else ", which is a label's key and not a name: to choose one object, pass the object"
    return Choice(kind, lambda obj: selector.matches(obj.labels), text=f"the label selector {text!r}{reading}")


class _Lineage:
    """The objects that one object owns, directly or not, or whose labels carry its UID."""

    def __init__(self, client: Client, ancestor: Object) -> None:
        self._client = client
        self._ancestor = ancestor
        self._verdicts: dict[str, bool] = {}

    def includes(self, obj: Object, passed: tuple[str, ...] = ()) -> bool:
        if self._ancestor.uid and self._ancestor.uid in obj.labels.values():
            return True
        owners = [owner for owner in obj.metadata.owner_references if owner.uid not in passed]
        return any(self._leads_there(owner, obj.namespace, passed) for owner in owners)

    def _leads_there(self, owner: OwnerReference, namespace: str, passed: tuple[str, ...]) -> bool:
        ancestor = self._ancestor
        if (owner.kind, owner.name) == (ancestor.kind, ancestor.name):
            return ancestor.uid in ("", owner.uid)
        if owner.uid not in self._verdicts:
            found = self._find(owner, namespace)
            self._verdicts[owner.uid] = found is not None and self.includes(found, (*passed, owner.uid))
        return self._verdicts[owner.uid]

    def _find(self, owner: OwnerReference, namespace: str) -> Object | None:
        try:
            return self._client.find(
                self._client.resolve(owner.kind, owner.api_version), join_key(namespace, owner.name)
            )
        except NoSuchKind:
            return None
