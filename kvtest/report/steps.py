"""The timeline as the data that the page draws. The cluster's text is redacted here, before it is shortened."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import yaml

from kvtest.api.frozen import Json
from kvtest.api.masking import masked
from kvtest.timeline import narration
from kvtest.timeline.changes import changed_fields, describe, phase_of
from kvtest.timeline.entries import Note, Write
from kvtest.timeline.recording import Timeline

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_CHORES = (("kube-apiserver", "CustomResourceDefinition"), ("service-account-controller", "ServiceAccount"))
"""What every cluster does as it starts."""


class Steps:
    """`steps` has an item for each entry. One that concerns an object gives its position in `objects`."""

    def __init__(self, timeline: Timeline, redact: Callable[[str], str], home: str) -> None:
        self.objects: list[Json] = []
        self._positions: dict[tuple[str, ...], int] = {}
        self._redact = cache(redact)
        self._home = home
        self.steps = [
            {"time": narration.clock(entry.time - timeline.start), "actor": entry.actor} | self._step(entry)
            for entry in timeline
            if not narration.is_expiry(entry)
        ]

    def _step(self, entry: Write | Note) -> Json:
        if isinstance(entry, Note):
            if entry.kind == "warning":  # on the page, that kind is a Warning event
                return {"kind": "error", "text": f"warning: {self._redact(entry.text)}"}
            if entry.kind in ("webhook", "connect", "call", "action"):
                return {"kind": "event", "text": self._redact(entry.text)}
            return {"kind": entry.kind, "text": self._redact(entry.text)}
        request = {
            "request": f"{entry.verb} {entry.subresource}".strip(),
            "setUp": narration.is_set_up(entry) or (entry.actor, entry.object.kind) in _CHORES,
            "warnings": [self._redact(warning) for warning in entry.warnings],
            "changes": self._changes(entry),
        }
        return request | (self._event(entry.object.raw) or self._write(entry))

    def _event(self, obj: Json) -> Json | None:
        if not (about := narration.subject_of_event(obj)):
            return None
        return {
            "kind": "warning" if obj.get("type") == "Warning" else "event",
            "object": self._position(about, about),
            "text": self._redact(narration.event_text(obj)),
        }

    def _write(self, write: Write) -> Json:
        obj = write.object.raw
        position = self._position(obj, obj["metadata"])
        self.objects[position].setdefault("firstState", self._state(write.old))
        return {
            "kind": "create" if write.old is None else "delete" if write.new is None else "change",
            "object": position,
            "text": self._redact(describe(write.old, write.new, self._redact)),
            "state": self._state(write.new),
        }

    def _position(self, obj: Json, metadata: Json) -> int:
        """An object that is deleted and made again keeps its position, and so its lane."""
        kind, name = obj.get("kind", ""), metadata.get("name", "")
        key = (obj.get("apiVersion", "").rpartition("/")[0], kind, metadata.get("namespace", ""), name)
        if key not in self._positions:
            self._positions[key] = len(self.objects)
            label = narration.label(kind, metadata, self._home)
            self.objects.append({"label": self._redact(label), "name": self._redact(name)})
        return self._positions[key]

    def _state(self, obj: Json | None) -> Json | None:
        if obj is None:
            return None
        return {"phase": self._redact(phase_of(obj)), "deleting": "deletionTimestamp" in obj["metadata"]}

    def _changes(self, write: Write) -> list[Json]:
        if write.old and write.new:
            return [
                {"field": self._redact(change.field), "old": self._yaml(change.old), "new": self._yaml(change.new)}
                for change in changed_fields(write.old, write.new)
            ]
        whole = write.object.raw
        metadata = {name: value for name, value in whole["metadata"].items() if name != "managedFields"}
        return [{"new" if write.new else "old": self._yaml(masked(whole | {"metadata": metadata}))}]

    def _yaml(self, value: Any) -> str | None:
        if value is None:
            return None
        text = yaml.dump(self._redacted(value), Dumper=_DUMPER, allow_unicode=True, width=1_000_000)
        return text.removesuffix("...\n").removesuffix("\n")

    def _redacted(self, value: Any) -> Any:
        """In plain types, and before YAML has quoted or folded a value out of recognition."""
        if isinstance(value, dict):
            return {self._redacted(name): self._redacted(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._redacted(item) for item in value]
        if isinstance(value, str):
            return self._redact(value.encode(errors="backslashreplace").decode())
        return value
