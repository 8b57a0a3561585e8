"""The certificates that servers on loopback present, be they fake or real."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import trustme

API_SERVICE = "kvtest.kube-system.svc"
"""The name by which a real server knows kvtest's aggregated APIs."""


def loopback_certificate() -> tuple[trustme.CA, trustme.LeafCert]:
    """A new authority, and the one certificate that it signs."""
    with _real_date_classes():
        authority = trustme.CA(organization_name="kvtest")
        return authority, authority.issue_cert("127.0.0.1", "localhost", API_SERVICE)


@contextmanager
def _real_date_classes() -> Iterator[None]:
    """`cryptography` keeps the classes that it first sees. Given freezegun's, it refuses real dates ever after."""
    found = {name: getattr(datetime, name) for name in ("date", "datetime")}
    freezegun = sys.modules.get("freezegun.api")
    vars(datetime).update({name: getattr(freezegun, f"real_{name}", cls) for name, cls in found.items()})
    try:
        yield
    finally:
        vars(datetime).update(found)
