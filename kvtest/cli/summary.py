"""How a run ended: its objects, and why any of them is waiting."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kvtest.api.core import Event
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import Condition, Object
from kvtest.backends.fake.backend import FakeBackend
from kvtest.timeline.narration import label, table
from kvtest.timeline.styles import style_of

_FINISHED = ("Succeeded", "Completed", "Complete")
_WORKING = ("Running", "Ready", "Bound", "Active", "Available")
_ENDINGS = ("Succeeded", "Complete", "Failed", "Canceled")
_GOALS = ("PodScheduled", "Ready", "Available")


def all_objects(backend: FakeBackend) -> list[Json]:
    """Each object once, in its group's preferred version."""
    objects: dict[str, Json] = {}
    for api_version in backend.server.api_versions():
        for resource in backend.server.resources(api_version)["resources"]:
            if "/" not in resource["name"] and "watch" in resource["verbs"]:
                for obj in backend.server.objects(api_version, resource["name"]):
                    objects.setdefault(obj["metadata"]["uid"], obj)
    return list(objects.values())


def final_objects(backend: FakeBackend) -> str:
    """A table of the objects that the timeline mentions."""
    touched = {write.object.uid for write in backend.timeline.writes}
    objects = all_objects(backend)
    redact = backend.timeline.redact
    events = sorted((Event(obj) for obj in objects if obj["kind"] == "Event"), key=lambda event: event.last_timestamp)
    warnings = {event.involved_object.uid: event for event in events if event.type == "Warning"}
    rows = [("OBJECT", "STATE", "NODE", "WHY")]
    for obj in map(Object, objects):
        if obj.uid in touched and obj.kind != "Event":
            why = "; ".join(dict.fromkeys(_reasons(obj, warnings.get(obj.uid)))).replace(".; ", ". ")
            rows.append((label(obj.kind, obj.raw["metadata"]), redact(_state(obj)), _node(obj), redact(why)))
    return table(rows)


def _section(obj: Object, name: str) -> dict[str, Any]:
    return section if isinstance(section := obj.raw.get(name), dict) else EMPTY


def _field(obj: Object, path: str) -> object:
    value: object = obj.raw
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _conditions(obj: Object) -> list[Condition]:
    conditions = _section(obj, "status").get("conditions")
    return [Condition(each) for each in conditions if isinstance(each, dict)] if isinstance(conditions, list) else []


def _state(obj: Object) -> str:
    status = _section(obj, "status")
    if obj.deleting:
        return "Deleting"
    if phase := status.get(style_of(obj.kind).phase):
        return str(phase)
    if "replicas" in status:
        return f"{status.get('readyReplicas', 0)}/{_section(obj, 'spec').get('replicas', status['replicas'])} ready"
    if endings := [each.type for each in _conditions(obj) if each.type in _ENDINGS and each.status == "True"]:
        return endings[0]
    if ready := next((condition for condition in _conditions(obj) if condition.type == "Ready"), None):
        return "Ready" if ready.status == "True" else "NotReady"
    return ",".join(str(condition.type) for condition in _conditions(obj) if condition.status == "True") or "-"


def _node(obj: Object) -> str:
    return str(_section(obj, "status").get("nodeName") or _section(obj, "spec").get("nodeName") or "-")


def _reasons(obj: Object, warning: Event | None) -> Iterator[str]:
    if obj.deleting:
        yield f"held by {', '.join(obj.metadata.finalizers) or 'its grace period'}"
    state, style = _state(obj), style_of(obj.kind)
    obstacles = [condition for condition in _conditions(obj) if _is_obstacle(condition) or style.is_obstacle(condition)]
    if state in _FINISHED or (state in _WORKING and not obstacles):
        return
    if message := _field(obj, "status.message"):
        yield str(message)
    if state not in style.idle_phases:
        yield from (str(each.message or each.reason) for each in obstacles if each.message or each.reason)
    if state == "Failed" and (reason := _field(obj, style.failure_reason)):
        yield str(reason)
    if warning:
        yield warning.message


def _is_obstacle(condition: Condition) -> bool:
    if condition.status == "True":
        return str(condition.type).endswith(("Failure", "Failed"))
    return condition.type in _GOALS
