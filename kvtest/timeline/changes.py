"""What one write changed, in a few words: the phase and placement first, and bookkeeping not at all."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from kvtest.api.diffs import Difference, differences
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.masking import masked
from kvtest.timeline.styles import KindStyle, style_of

_WIDTH = 110
_LONGEST_VALUE = 48
_BOOKKEEPING = frozenset({"resourceVersion", "generation", "managedFields", "deletionGracePeriodSeconds"})
_HEADLINES = ("metadata.deletionTimestamp", "spec.nodeName", "status.nodeName", "status.failureReason")
_UID = re.compile(r"\b([0-9a-f]{8})(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
_POD_DETAIL = frozenset(
    {"PodReadyToStartContainers", "Initialized", "ContainersReady"}
    | {"containerStatuses", "initContainerStatuses", "hostIP", "hostIPs", "podIPs"}
)
"""What every pod's start and end brings, and its phase and readiness sum up."""


def describe(old: Json | None, new: Json | None, redact: Callable[[str], str]) -> str:
    if new is None:
        return "deleted"
    if old is None:
        phase = _status(new).get("phase")
        return f"created, phase {phase}" if isinstance(phase, str) else "created"
    changes = changed_fields(old, new)
    telling = [change for change in changes if not _is_detail(change, new)] or changes
    phrases = list(dict.fromkeys(phrase for change in telling for phrase in _phrases(change, new, redact)))
    return _fitted([_UID.sub(r"\1", phrase) for phrase in phrases]) if phrases else "no visible change"


def changed_fields(old: Json, new: Json) -> list[Difference]:
    """Masked, and the most telling first."""
    before, after = _changed_sections(old, new)
    style = style_of(new["kind"])
    return sorted(differences(before, after), key=lambda change: (_is_detail(change, new), _rank(change, style)))


def phase_of(obj: Json) -> str:
    phase = _status(obj).get(style_of(obj["kind"]).phase)
    return phase if isinstance(phase, str) else ""


def _changed_sections(old: Json, new: Json) -> Iterator[Json]:
    for obj, other in ((old, new), (new, old)):
        sections = {name: value for name, value in obj.items() if name == "kind" or value != other.get(name)}
        sections["metadata"] = {name: value for name, value in obj["metadata"].items() if name not in _BOOKKEEPING}
        yield masked(sections)


def _rank(change: Difference, style: KindStyle) -> int:
    headlines = (f"status.{style.phase}", *_HEADLINES, *style.headlines)
    if change.field in headlines:
        return headlines.index(change.field)
    if change.path[:2] == ("status", "conditions"):
        return len(headlines)
    return len(headlines) + 1 + (change.path[0] == "metadata")


def _is_detail(change: Difference, obj: Json) -> bool:
    if "observedGeneration" in change.path:
        return True
    if any(f"{change.field}.".startswith((f"{field}.", f"{field}[")) for field in style_of(obj["kind"]).details):
        return True
    if obj["kind"] == "Pod" and not _POD_DETAIL.isdisjoint(change.path):
        return not (change.new and change.path[-1] in ("restartCount", "exitCode"))
    names = [step for step in change.path if isinstance(step, str) and step != "deletionTimestamp"]
    return any(name.endswith(("Time", "Timestamp", "Timestamps", "edAt")) for name in names)


def _phrases(change: Difference, obj: Json, redact: Callable[[str], str]) -> Iterator[str]:
    match change.path:
        case ("metadata", "deletionTimestamp"):
            yield "deletion requested"
        case ("metadata", "finalizers"):
            yield from (f"-finalizer {name}" for name in change.old or () if name not in (change.new or ()))
            yield from (f"+finalizer {name}" for name in change.new or () if name not in (change.old or ()))
        case ("metadata", "ownerReferences", *_):
            owners = (f"{owner['kind']} {owner['name']}" for owner in obj["metadata"].get("ownerReferences") or ())
            yield f"owned by {' and '.join(owners) or 'nobody'}"
        case ("metadata", "labels" | "annotations" as group, name):
            noun = f"{str(group).removesuffix('s')} {name}"
            yield f"-{noun}" if change.new is None else f"{noun}={_shown(change.new, redact)}"
        case ("status", "conditions", str(name), *_):
            yield _condition(obj, name)
        case _:
            field = change.field.removeprefix("status.")
            if change.new is None:
                yield f"-{field}"
            elif change.old is None or isinstance(change.new, dict | list):
                yield f"{field}={_shown(change.new, redact)}"
            else:
                yield f"{field} {_shown(change.old, redact)} -> {_shown(change.new, redact)}"


def _condition(obj: Json, name: str) -> str:
    for condition in _status(obj).get("conditions") or ():
        if isinstance(condition, dict) and condition.get("type") == name:
            reason = condition.get("reason")
            return f"{name}={condition.get('status')}" + (f" ({reason})" if reason else "")
    return f"-{name}"


def _status(obj: Json) -> Json:
    return status if isinstance(status := obj.get("status"), dict) else EMPTY


def _shown(value: Any, redact: Callable[[str], str]) -> str:
    text = redact(value if value and isinstance(value, str) else json.dumps(value, separators=(",", ":")))
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."


def _fitted(phrases: list[str]) -> str:
    line, *rest = phrases
    while rest and len(line) + len(rest[0]) <= _WIDTH:
        line += f", {rest.pop(0)}"
    return line + (f", and {len(rest)} more" if rest else "")
