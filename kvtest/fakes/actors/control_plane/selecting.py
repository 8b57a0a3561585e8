"""Label selectors answered from indexes, in both directions. An index is built when it is first needed."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import AnyObject, Object
from kvtest.api.syntax.selectors import Selector
from kvtest.runtime.store import Store


def selected_by(owner: Object, cache: Store[AnyObject]) -> list[AnyObject]:
    """The objects that the owner's `spec.selector` selects in its namespace."""
    if _selector_of(owner) is None:
        return []
    index, selector = cache.index(_labels), Selector.from_json(_selector_of(owner) or EMPTY)
    return [obj for obj in index[min(_wanted_labels(owner), key=index.count)] if selector.matches(obj.labels)]


def selecting(obj: Object, owners: Store[AnyObject]) -> list[AnyObject]:
    """The owners whose `spec.selector` selects the object."""
    index = owners.index(_one_wanted_label)
    return [owner for label in _labels(obj) for owner in index[label] if selects(owner, obj)]


def selects(owner: Object, obj: Object) -> bool:
    selector = _selector_of(owner)
    return selector is not None and Selector.from_json(selector).matches(obj.labels)


def _selector_of(owner: Object) -> Json | None:
    selector: Json | None = owner.raw.get("spec", EMPTY).get("selector")
    if owner.raw["kind"] == "Service":
        return {"matchLabels": selector} if selector else None
    return selector


def _labels(obj: Object) -> list[str]:
    namespace = obj.namespace
    return [namespace, *(f"{namespace} {name}={value}" for name, value in obj.labels.items())]


def _wanted_labels(owner: Object) -> list[str]:
    labels = (_selector_of(owner) or EMPTY).get("matchLabels", EMPTY)
    return [f"{owner.namespace} {name}={value}" for name, value in labels.items()] or [owner.namespace]


def _one_wanted_label(owner: Object) -> list[str]:
    """The longest is likely to be the rarest: a UID or a hash."""
    return [max(_wanted_labels(owner), key=len)]
