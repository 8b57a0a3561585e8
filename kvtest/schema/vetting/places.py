"""Every node of a schema, each knowing where it is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from kvtest.api.frozen import Json

JUNCTIONS = ("allOf", "anyOf", "oneOf", "not")


class Place(NamedTuple):
    schema: Json
    path: str
    parent: Place | None = None
    step: str = ""
    """The parent's keyword that holds this node."""
    name: str = ""
    """The property's name, if this is one."""
    in_junction: bool = False

    @property
    def lineage(self) -> Iterator[Place]:
        """This place and those around it, innermost first."""
        place: Place | None = self
        while place is not None:
            yield place
            place = place.parent

    @property
    def is_resource(self) -> bool:
        return self.parent is None or bool(self.schema.get("x-kubernetes-embedded-resource"))

    @property
    def resource_field(self) -> Place | None:
        """The apiVersion, kind or metadata of a resource that this place is, or lies within."""
        for place in self.lineage:
            if place.name in ("apiVersion", "kind", "metadata") and place.parent and place.parent.is_resource:
                return place
        return None

    @property
    def in_metadata(self) -> bool:
        return self.resource_field is not None


def walk(place: Place) -> Iterator[Place]:
    """Parents come before their children."""
    pending = [place]
    while pending:
        place = pending.pop()
        yield place
        pending += reversed(list(_children(place)))


def _children(place: Place) -> Iterator[Place]:
    schema, path = place.schema, place.path
    for name, child in schema.get("properties", {}).items():
        yield Place(child, f"{path}.properties[{name}]", place, "properties", name, place.in_junction)
    for step in ("items", "additionalProperties", "not"):
        if isinstance(schema.get(step), dict):
            yield Place(schema[step], f"{path}.{step}", place, step, "", place.in_junction or step == "not")
    for step in ("allOf", "anyOf", "oneOf"):
        for index, child in enumerate(schema.get(step, ())):
            yield Place(child, f"{path}.{step}[{index}]", place, step, "", True)
