"""Lets a bundle see where a controller's syncs begin and end.

It is here and not in the bundle, where its `with` would pass for a critical section and keep syncs from overlapping.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager

from kvtest.runtime import Controller


def enclose_syncs(controller: Controller, block: Callable[[], AbstractContextManager[object]]) -> None:
    sync = controller.sync

    def enclosed(key: str) -> None:
        with block():
            sync(key)

    controller.sync = enclosed  # type: ignore[method-assign]
