"""What a test can decree for a DataVolume."""

from __future__ import annotations

from dataclasses import dataclass


class HeldImport:
    """Its data never arrives."""


@dataclass(frozen=True)
class FailedImport:
    """Its importer fails again and again."""

    message: str
