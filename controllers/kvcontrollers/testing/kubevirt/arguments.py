"""Checks what a test passes to the bundle's verbs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.syntax.times import parse_duration

UPDATE_METHODS = ("LiveMigrate", "Evict")
EVICTION_STRATEGIES = ("None", "LiveMigrate", "LiveMigrateIfPossible", "External")


def one_of(known: Sequence[str], value: str, what: str) -> str:
    if value not in known:
        hint = did_you_mean(str(value), known) or f" There are: {', '.join(known)}."
        raise UsageError(f"there is no {what} {value!r}.{hint}")
    return value


def batch_duration(text: str) -> str:
    try:
        parse_duration(str(text))
    except ValueError as error:
        raise UsageError(f"batch_interval: {error}") from None
    return str(text)


def release_of(version: str) -> tuple[int, ...]:
    found = re.match(r"v?([0-9]+)\.([0-9]+)", version)
    return tuple(map(int, found.groups())) if found else ()
