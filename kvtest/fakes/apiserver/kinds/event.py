"""Event. Both groups' objects arrive in the core form; writes through `events.k8s.io` are held to more."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import NAME, ago, column, reads, shown
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import Column, WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, dig
from kvtest.schema import names
from kvtest.schema.fields import Immutable, Invalid, Required

_REFERENCE = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")
_SELECTABLE = (*(f"involvedObject.{key}" for key in _REFERENCE), "reason", "reportingComponent", "type")
_LIMITS = {"reportingInstance": 128, "action": 128, "reason": 128, "message": 1024}
# Each with its empty value.
_FIXED = {
    "involvedObject": EMPTY,
    "reason": "",
    "message": "",
    "source": EMPTY,
    "firstTimestamp": None,
    "lastTimestamp": None,
    "count": 0,
    "type": "",
    "eventTime": None,
    "action": "",
    "related": None,
    "reportingComponent": "",
    "reportingInstance": "",
}


def _reporter(event: Json) -> str:
    return str(dig(event, "source.component") or event.get("reportingComponent", ""))


def _source(event: Json) -> str:
    instance = dig(event, "source.host") or event.get("reportingInstance")
    return f"{_reporter(event)}, {instance}" if instance else _reporter(event)


def _subject(event: Json) -> str:
    kind, name = dig(event, "involvedObject.kind", "").lower(), dig(event, "involvedObject.name")
    return f"{kind}/{name}" if name else str(kind)


def _first_seen(event: Json, now: float) -> str:
    return ago(event.get("firstTimestamp") or event.get("eventTime"), now)


def _last_seen(event: Json, now: float) -> str:
    last = dig(event, "series.lastObservedTime") or event.get("lastTimestamp")
    return ago(last, now) if last else _first_seen(event, now)


class Event(Kind):
    create_on_update = True
    selectable = {path: reads(path) for path in _SELECTABLE} | {"source": _reporter}
    columns = (
        Column("Last Seen", _last_seen),
        shown("Type", "type"),
        shown("Reason", "reason"),
        column("Object", _subject),
        shown("Subobject", "involvedObject.fieldPath", wide=True),
        column("Source", _source, wide=True),
        column("Message", lambda event: event.get("message", "").strip()),
        Column("First Seen", _first_seen, priority=1),
        column("Count", lambda event: dig(event, "series.count") or event.get("count", 1), wide=True),
        NAME._replace(priority=1),
    )

    def name_rule(self, name: str) -> tuple[str, ...]:
        return names.path_segment(name)

    def validate_create(self, obj: Json, context: WriteContext) -> Problems:
        yield from _in_either_group(obj, context)
        if context.api_version == "v1":
            return
        yield from names.check(names.dns_subdomain, obj["metadata"].get("name", ""), "metadata.name")
        yield from _series(obj)
        if not obj.get("eventTime"):
            yield Required("eventTime")
        if (kind := obj.get("type", "")) not in ("Normal", "Warning"):
            yield Invalid("type", "", f"has invalid value: {kind}")
        for key in ("firstTimestamp", "lastTimestamp", "count", "source"):
            if obj.get(key):
                yield Invalid(key, "", "needs to be unset")

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        yield from _in_either_group(obj, context)
        if context.api_version == "v1":
            return
        if obj.get("series") != old.get("series"):
            yield from _series(obj)
        for key, empty in _FIXED.items():
            if (value := obj.get(key, empty)) != old.get(key, empty):
                yield Immutable("reportingController" if key == "reportingComponent" else key, value)


def _in_either_group(event: Json, context: WriteContext) -> Problems:
    namespace, subject = event["metadata"].get("namespace", ""), dig(event, "involvedObject.namespace", "")
    homes = ("default", "kube-system") if event.get("eventTime") else ("default",)
    if (not subject and namespace not in homes) or (subject and subject != namespace and not event.get("eventTime")):
        yield Invalid("involvedObject.namespace", subject, "does not match event.namespace")
    if not event.get("eventTime"):
        return
    path = "reportingComponent" if context.api_version == "v1" else "reportingController"
    if not (reporter := event.get("reportingComponent", "")):
        yield Required(path)
    yield from names.check(names.qualified_name, reporter, path)
    for key, limit in _LIMITS.items():
        if not event.get(key) and key != "message":
            yield Required(key)
        elif len(event.get(key, "").encode(errors="replace")) > limit:
            yield Invalid(key, "", f"can have at most {limit} characters")


def _series(event: Json) -> Problems:
    if (series := event.get("series")) is not None:
        if series.get("count", 0) < 2:
            yield Invalid("series.count", "", "should be at least 2")
        if not series.get("lastObservedTime"):
            yield Required("series.lastObservedTime")
