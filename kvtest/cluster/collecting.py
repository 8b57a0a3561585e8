"""Keeps Python's cycle collector from walking a running cluster again and again.

A cluster that outlives a few collections can only be freed by a full one, which walks all of pytest too. So while any
is open, collections wait for many more new objects than usual. A collector that has been turned off stays off.
"""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_OF_A_FEW_CLUSTERS = 50_000

_lock = threading.RLock()  # a finalizer may close a cluster
_thresholds_found: list[tuple[int, int, int]] = []


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Blocks may end in any order. The last one puts back the thresholds that the first one found."""
    with _lock:
        young, middle, old = gc.get_threshold()
        _thresholds_found.append((young, middle, old))
        gc.set_threshold(young and max(young, _OBJECTS_OF_A_FEW_CLUSTERS))
    try:
        yield
    finally:
        with _lock:
            gc.set_threshold(*_thresholds_found.pop())
