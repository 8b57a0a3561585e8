"""ControllerRevisions, in which StatefulSets and DaemonSets keep their past templates."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, NONE, column, shown
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    Record,
    counts,
    required,
)


def _controller(revision: Json) -> str:
    for owner in revision["metadata"].get("ownerReferences", ()):
        if owner.get("controller"):
            group = owner["apiVersion"].rpartition("/")[0]
            return f"{owner['kind'].lower()}{'.' if group else ''}{group}/{owner['name']}"
    return NONE


class ControllerRevision(Kind):
    shape = Record(required("data", why="data is mandatory"), counts("revision"))
    immutable = ("data",)
    columns = (NAME, column("Controller", _controller), shown("Revision", "revision", 0), AGE)
