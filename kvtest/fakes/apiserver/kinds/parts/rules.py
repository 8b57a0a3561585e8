"""What one kind does differently from the rest. The defaults suit a kind with no special rules.

A create calls `default`, `admit`, webhooks, `prepare_create`, `allocate`, `validate_create`, `warnings`, and `vet`.
An update calls `default`, `admit`, webhooks, `prepare_update`, `allocate`, `validate_update`, `warnings`, and `vet`; a
write to the status subresource calls `prepare_status`, `validate_status` and `status_warnings` in their place. The
pipeline itself looks after metadata and generation, and keeps status and the rest apart for a kind with a status
subresource.

`default` gets an object that is editable throughout. For the other hooks, only its top level and its metadata's are
sure to be: reach anything deeper through `editable`. `old` is frozen. A section that an update left alone is the very
same object in both, so `obj.get("spec") is old.get("spec")` is a free way to skip work.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

from kvtest.api.frozen import FrozenDict, Json
from kvtest.api.wire import Caller
from kvtest.fakes.apiserver.flags import DEFAULT_FLAGS, Flags
from kvtest.schema import names
from kvtest.schema.fields import FieldError
from kvtest.schema.values import dig


class Stored(Protocol):
    """Read-only access to the server's objects."""

    def get(self, group: str, resource: str, namespace: str, name: str) -> Json | None: ...

    def all(self, group: str, resource: str) -> Iterable[Json]: ...

    def holder(self, claim: str) -> Json | None:
        """The object whose `Rules.claims` include `claim`."""


@dataclass(slots=True)
class WriteContext:
    """The circumstances of one write."""

    minor: int
    """34 for Kubernetes 1.34."""
    now: float
    random: random.Random
    stored: Stored
    caller: Caller
    api_version: str
    subresource: str = ""
    dry_run: bool = False
    flags: Flags = DEFAULT_FLAGS
    warnings: list[str] = field(default_factory=list)


class Column(NamedTuple):
    """A column of `kubectl get`. `cell` is given the object and the time."""

    name: str
    cell: Callable[[Json, float], Any]
    type: str = "string"
    priority: int = 0
    format: str = ""
    description: str = ""
    since: int = 0
    """The first minor version to show it."""


class Rules:
    create_on_update: ClassVar[bool] = False
    """Whether an update of a missing object creates it."""
    unconditional_update: ClassVar[bool] = True
    """Whether an update may leave out the resourceVersion."""
    returns_deleted: ClassVar[bool] = False
    """Whether a completed delete answers with the object rather than a `Status`."""
    sees_initial_status: ClassVar[bool] = False
    """Whether a create keeps the status that it came with, for `prepare_create` to judge."""
    defaults_metadata: ClassVar[bool] = False
    """Whether `default` reads or writes metadata. If not, an update of metadata alone skips it."""
    orphans_by_default: ClassVar[bool] = False
    """Whether a delete with no propagation policy leaves dependents behind."""
    generation_fields: ClassVar[tuple[str, ...]] = ()
    """The dotted paths whose change raises metadata.generation. A kind with none has no generation."""
    selectable: ClassVar[Mapping[str, Callable[[Json], str]]] = {}
    """What a field selector may name, beyond metadata.name and metadata.namespace, and how to read each."""
    selectable_since: ClassVar[int] = 0
    """The first minor version to allow any of them."""
    columns: ClassVar[Sequence[Column]] = ()
    """Every column of `kubectl get`, Name and Age included. With none, it shows the name and the creation time."""

    def name_rule(self, name: str) -> tuple[str, ...]:
        return names.dns_subdomain(name)

    def has_generation(self, minor: int) -> bool:
        return bool(self.generation_fields)

    def is_new_generation(self, obj: Json, old: Json) -> bool:
        return any(dig(obj, path) != dig(old, path) for path in self.generation_fields)

    def default(self, obj: Json, context: WriteContext) -> None:
        """Fill in what the request left out. Must change nothing when run a second time."""

    def admit(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        """What the default admission plugins change, ahead of any webhook. They refuse by raising."""

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        """Set what the server alone decides. The object has its name and uid."""

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        """Carry over or drop what an update may not set. Any subresource but status also comes here."""

    def prepare_status(self, obj: Json, old: Json, context: WriteContext) -> None:
        """The same for the status subresource. All but status and metadata is already as it was in `old`."""

    def allocate(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        """Pick what must be unique in the cluster, such as an address, among what has no `context.stored.holder`."""

    def claims(self, obj: Json) -> Iterable[str]:
        """What a stored object holds for itself. The store keeps the books, so nothing needs releasing."""
        return ()

    def validate_create(self, obj: Json, context: WriteContext) -> Iterable[FieldError]:
        return ()

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Iterable[FieldError]:
        return ()

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Iterable[FieldError]:
        return ()

    def vet(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        """What the default admission plugins refuse in a valid object, after limit ranges and pod security."""

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterable[str]:
        return ()

    def status_warnings(self, obj: Json, context: WriteContext) -> Iterable[str]:
        return ()

    def read_back(self, obj: Json) -> Json:
        """A frozen object with the defaults that it gains only on its way out of storage, unseen by admission."""
        return obj

    def grace_period(self, obj: Json, requested: int | None) -> int | None:
        """The seconds that a delete gives `obj`, or None for a kind that is not deleted gracefully."""
        return None


def editable(obj: Json, *path: str) -> Json:
    """The mapping at `path`, made if absent, with a top level that may be edited."""
    for key in path:
        child = obj.get(key)
        if child is None or type(child) is FrozenDict:
            child = obj[key] = dict(child or ())
        obj = child
    return obj
