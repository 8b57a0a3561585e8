"""Built-in resources that are served in two shapes and stored in one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.autoscaler import v1 as autoscalers


class Conversion(NamedTuple):
    stored_version: str
    to_stored: Callable[[Json], Json] = dict
    from_stored: Callable[[Json], Json] = dict
    selectable: Mapping[str, str] | None = None
    """The fields that a selector may name, each with its name in the stored shape."""


def _renamed(names: Mapping[str, str], obj: Json) -> Json:
    return {names.get(key, key): value for key, value in obj.items()}


_EVENT_FIELDS = {
    "regarding": "involvedObject",
    "note": "message",
    "reportingController": "reportingComponent",
    "deprecatedSource": "source",
    "deprecatedFirstTimestamp": "firstTimestamp",
    "deprecatedLastTimestamp": "lastTimestamp",
    "deprecatedCount": "count",
}
_REFERENCE_FIELDS = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")
_EVENT_SELECTABLE = {"reason": "reason", "type": "type", "reportingController": "reportingComponent"}
_EVENT_SELECTABLE |= {f"regarding.{field}": f"involvedObject.{field}" for field in _REFERENCE_FIELDS}


CONVERSIONS: Mapping[tuple[str, str], Conversion] = {
    ("events.k8s.io/v1", "events"): Conversion(
        "v1",
        partial(_renamed, _EVENT_FIELDS),
        partial(_renamed, {stored: served for served, stored in _EVENT_FIELDS.items()}),
        _EVENT_SELECTABLE,
    ),
    ("autoscaling/v1", "horizontalpodautoscalers"): Conversion("autoscaling/v2", autoscalers.to_v2, autoscalers.to_v1),
    ("flowcontrol.apiserver.k8s.io/v1beta3", "flowschemas"): Conversion("flowcontrol.apiserver.k8s.io/v1"),
    ("flowcontrol.apiserver.k8s.io/v1beta3", "prioritylevelconfigurations"): Conversion(
        "flowcontrol.apiserver.k8s.io/v1"
    ),
}
