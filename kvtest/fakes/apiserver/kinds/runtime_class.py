"""RuntimeClasses."""

from __future__ import annotations

from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, shown
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    DNS_LABEL,
    Record,
    always,
)


class RuntimeClass(Kind):
    create_on_update = True
    unconditional_update = False
    shape = Record(always("handler", DNS_LABEL))
    immutable = ("handler",)
    columns = (NAME, shown("Handler", "handler"), AGE)
