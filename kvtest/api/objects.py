"""What all Kubernetes objects share: a kind, metadata, owners and conditions."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypeVar

from kvtest.api.errors import UsageError
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.views import Untyped, View, set_data

_VIEWS_BY_GROUP = {"apps": "workloads", "batch": "workloads", "kubevirt.io": "kubevirt"}
"""The modules of this package that hold views, besides `core`. Each is imported when its group is first met."""
_standard: dict[tuple[str, str], type[Object]] = {}
"""The views that kvtest and its bundles bring. Another view of such a kind is used only where it is passed."""
_declared: dict[tuple[str, str], type[Object]] = {}


class Kind(NamedTuple):
    api_version: str
    name: str
    resource: str
    namespaced: bool = True


class OwnerReference(View):
    api_version: str
    kind: str
    name: str
    uid: str
    controller: bool
    block_owner_deletion: bool


class Metadata(View):
    name: str
    generate_name: str
    namespace: str
    uid: str
    resource_version: str
    generation: int
    creation_timestamp: str
    deletion_timestamp: str
    deletion_grace_period_seconds: int | None
    labels: dict[str, str]
    annotations: dict[str, str]
    finalizers: list[str]
    owner_references: list[OwnerReference]


class Condition(View):
    type: str
    status: str
    reason: str
    message: str
    last_probe_time: str
    last_transition_time: str


class Status(View):
    conditions: list[Condition]

    def condition(self, type: str) -> Condition:
        """The condition of that type; an empty one, which is false, if there is none."""
        for condition in self._data.get("conditions") or ():
            if condition.get("type") == type:
                return Condition(condition)
        return Condition(EMPTY)

    def is_true(self, type: str) -> bool:
        return self.condition(type).status == "True"

    def set_condition(self, condition: Condition) -> None:
        """Replaces the condition of the same type where it stands, or appends it."""
        conditions = [condition if old.type == condition.type else old for old in self.conditions]
        self.conditions = conditions if self.condition(condition.type).raw else [*conditions, condition]

    def remove_condition(self, type: str) -> None:
        self.conditions = [old for old in self.conditions if old.type != type]


class Object(View):
    """A whole object. Declare a kind with `class Widget(Object, api_version="example.com/v1", resource="widgets")`."""

    KIND: ClassVar[Kind]

    api_version: str
    kind: str
    metadata: Metadata

    def __init_subclass__(cls, api_version: str = "", resource: str = "", kind: str = "", namespaced: bool = True):
        if api_version:
            cls.KIND = Kind(api_version, kind or cls.__name__, resource, namespaced)
            views = _standard if cls.__module__.startswith("kvtest.") else _declared
            views[api_version, cls.KIND.name] = cls

    def __init__(self, raw: Json | None = None, /, **fields: Any) -> None:
        raw = {"apiVersion": self.KIND.api_version, "kind": self.KIND.name} if raw is None else raw
        if fields:
            super().__init__(raw, **fields)
        else:  # saves a call, and objects are wrapped by the thousand
            set_data(self, raw)

    @property
    def name(self) -> str:
        return self._data.get("metadata", EMPTY).get("name") or ""

    @property
    def namespace(self) -> str:
        return self._data.get("metadata", EMPTY).get("namespace") or ""

    @property
    def uid(self) -> str:
        return self._data.get("metadata", EMPTY).get("uid") or ""

    @property
    def key(self) -> str:
        """`namespace/name`, or the name alone for an object outside any namespace."""
        metadata = self._data.get("metadata", EMPTY)
        return join_key(metadata.get("namespace"), metadata.get("name") or "")

    @property
    def labels(self) -> dict[str, str]:
        return (self._data.get("metadata") or EMPTY).get("labels") or self.metadata.labels

    @property
    def annotations(self) -> dict[str, str]:
        return (self._data.get("metadata") or EMPTY).get("annotations") or self.metadata.annotations

    @property
    def deleting(self) -> bool:
        return bool(self._data.get("metadata", EMPTY).get("deletionTimestamp"))

    @property
    def controller(self) -> OwnerReference:
        """The owner that manages this object; an empty reference, which is false, if there is none."""
        for owner in self._data.get("metadata", EMPTY).get("ownerReferences") or ():
            if owner.get("controller"):
                return OwnerReference(owner)
        return OwnerReference(EMPTY)

    def as_owner(self, *, controller: bool = True) -> OwnerReference:
        """A reference to this object, for a child's `owner_references`."""
        return OwnerReference(
            api_version=self.api_version,
            kind=self.kind,
            name=self.name,
            uid=self.uid,
            controller=controller,
            block_owner_deletion=True,
        )

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


class UntypedObject(Object, Untyped):
    """An object of a kind for which no view is declared."""


AnyObject = TypeVar("AnyObject", bound=Object)
KindName: TypeAlias = type[Object] | str


def join_key(namespace: str, name: str) -> str:
    return f"{namespace}/{name}" if namespace else name


def split_key(key: str) -> tuple[str, str]:
    namespace, _, name = key.rpartition("/")
    return namespace, name


def oldest_first(objects: Iterable[AnyObject]) -> list[AnyObject]:
    """Creation times are whole seconds, so ties are common; the name breaks them."""
    return sorted(objects, key=lambda obj: (obj.metadata.creation_timestamp, obj.name))


def declared_kind(view: type[Object]) -> Kind:
    try:
        return view.KIND
    except AttributeError:
        raise UsageError(
            f"expected the view class of a kind, not {view!r:.80}. Get one with client.resolve('Widget'), or declare "
            "it: class Widget(Object, api_version='example.com/v1', resource='widgets')"
        ) from None


def make_standard(views: Iterable[type[Object]]) -> None:
    """Objects of these views' kinds come in them, whatever else is declared. A kind's first standard view stays."""
    for view in views:
        kind = declared_kind(view)
        _import_views(kind.api_version)
        _standard.setdefault((kind.api_version, kind.name), view)


def declared_view(api_version: str, kind: str) -> type[Object] | None:
    _import_views(api_version)
    return _standard.get((api_version, kind)) or _declared.get((api_version, kind))


def view_of(raw: Json) -> Object:
    """Wraps an object in the view declared for its kind, or else in an untyped one."""
    api_version, kind = raw.get("apiVersion", ""), raw.get("kind", "")
    return (_standard.get((api_version, kind)) or declared_view(api_version, kind) or UntypedObject)(raw)


def view_class(kind: Kind) -> type[Object]:
    return declared_view(kind.api_version, kind.name) or untyped_class(kind)


@cache
def untyped_class(kind: Kind) -> type[Object]:
    return type(kind.name, (UntypedObject,), {"KIND": kind})


@cache
def _import_views(api_version: str) -> None:
    import_module(f"kvtest.api.{_VIEWS_BY_GROUP.get(api_version.rpartition('/')[0], 'core')}")
