"""Rules that are mostly declared rather than written."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from kvtest.api.frozen import Json, thaw
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults, Gates, ungated
from kvtest.fakes.apiserver.kinds.parts.rules import Rules, WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import ANYTHING, Problems, Record, Scope, unchanged
from kvtest.schema.fields import FieldError


class Kind(Rules):
    defaults: ClassVar[Defaults] = Defaults()
    gates: ClassVar[Gates] = {}
    initial_status: ClassVar[Json | None] = None
    shape: ClassVar[Record] = ANYTHING
    """The rules for the whole object but its status."""
    status_shape: ClassVar[Record] = ANYTHING
    immutable: ClassVar[tuple[str, ...]] = ()
    """The dotted paths that no update may change."""

    def default(self, obj: Json, context: WriteContext) -> None:
        self.defaults(obj)

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        if self.initial_status is not None:
            obj["status"] = thaw(self.initial_status)
        self._drop_gated(obj, {}, context)

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        self._drop_gated(obj, old, context)

    def prepare_status(self, obj: Json, old: Json, context: WriteContext) -> None:
        self._drop_gated(obj, old, context)

    def validate_create(self, obj: Json, context: WriteContext) -> Iterable[FieldError]:
        return self.shape(obj, "", Scope(context.minor))

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        if "spec" not in obj or obj["spec"] is not old.get("spec"):
            yield from self.shape(obj, "", Scope(context.minor))
            yield from unchanged(obj, old, *self.immutable)
            yield from self.validate_change(obj, old, context)

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Iterable[FieldError]:
        """What `immutable` cannot say about an update. Not asked about one that leaves the spec alone."""
        return ()

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Iterable[FieldError]:
        return self.status_shape(obj.get("status") or {}, "status", Scope(context.minor))

    def _drop_gated(self, obj: Json, old: Json, context: WriteContext) -> None:
        changed = {key: obj[key] for key in self.gates if key in obj and obj[key] is not old.get(key)}
        if changed:
            obj.update(ungated(changed, self.gates, context.minor))


def restore_metadata(obj: Json, old: Json, key: str) -> None:
    """Undo what a write did to one field of metadata."""
    obj["metadata"].pop(key, None)
    if key in old["metadata"]:
        obj["metadata"][key] = old["metadata"][key]
