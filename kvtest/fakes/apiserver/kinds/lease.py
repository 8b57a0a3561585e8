"""Lease."""

from __future__ import annotations

from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import NOT_YET
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.shapes import POSITIVE, counts, optional, section


class Lease(Kind):
    create_on_update = True
    unconditional_update = False
    gates = {"spec": {"strategy": NOT_YET, "preferredHolder": NOT_YET}}
    shape = section("spec", optional("leaseDurationSeconds", POSITIVE), counts("leaseTransitions"))
    columns = (NAME, shown("Holder", "spec.holderIdentity"), AGE)
