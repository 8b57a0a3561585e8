"""The two sorts of entry on a timeline."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from kvtest.api.frozen import Json
from kvtest.api.objects import Object, view_of

NoteKind: TypeAlias = Literal["fault", "error", "warning", "webhook", "connect", "call", "action"]


class Write(NamedTuple):
    """A stored change. `old` is `None` for a create, and `new` once the object has gone."""

    time: float
    actor: str
    verb: str
    subresource: str
    old: Json | None
    new: Json | None
    warnings: tuple[str, ...] = ()

    @property
    def object(self) -> Object:
        return view_of(self.new or self.old or {})


class Note(NamedTuple):
    """Something that left no mark on any object: a fault, an error, a warning, a verdict, or a drawn action."""

    time: float
    actor: str
    kind: NoteKind
    text: str
