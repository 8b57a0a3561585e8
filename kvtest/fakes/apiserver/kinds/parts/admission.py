"""What several of the default admission plugins have in common."""

from __future__ import annotations

from collections.abc import Iterable

from kvtest.api import errors
from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver import statuses


def denial(resource: str, obj: Json, why: str, group: str = "") -> errors.Forbidden:
    name = obj["metadata"].get("name") or obj["metadata"].get("generateName", "")
    return statuses.forbidden(statuses.Subject(group, resource), name, why)


def is_marked(obj: Json, *marks: str) -> bool:
    return any(obj["metadata"].get("annotations", EMPTY).get(mark) == "true" for mark in marks)


def default_class(classes: Iterable[Json], *marks: str) -> str:
    """The name of the newest class with one of these annotations; empty if there is none."""
    marked = sorted((each["metadata"] for each in classes if is_marked(each, *marks)), key=lambda each: each["name"])
    return max(marked, key=lambda each: each["creationTimestamp"])["name"] if marked else ""
