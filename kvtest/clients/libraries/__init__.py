"""One file for each library that kvtest patches, and the tables that say which module gets which patch."""

from __future__ import annotations

from kvtest.clients import dates
from kvtest.clients.libraries import (
    aiohttp,
    kopf,
    kr8s,
    lightkube,
    official,
    official_async,
    official_streams,
    pykube,
    subprocesses,
    threads,
)
from kvtest.clients.patching import Patch

PATCHES: dict[str, Patch] = {
    module: patch
    for library in (
        aiohttp,
        dates,
        kopf,
        kr8s,
        lightkube,
        official,
        official_async,
        official_streams,
        pykube,
        subprocesses,
        threads,
    )
    for module, patch in library.PATCHES.items()
}
"""These change behaviour, and only for guarded code."""

CACHED_DEFAULTS: dict[str, Patch] = kr8s.CACHED_DEFAULTS | official.CACHED_DEFAULTS | official_async.CACHED_DEFAULTS
"""These replace what a library keeps for all threads. They are applied afresh for each default cluster."""
