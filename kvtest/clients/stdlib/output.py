"""What a program prints and logs goes where it always does, and to its group as well. A killed program logs no more."""

from __future__ import annotations

import logging
import sys
from typing import Any

from kvtest.clients.stdlib.swapping import Swap
from kvtest.fakes.threads.group import ScheduledThread, current, unscheduled


class _Tee:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, text: str) -> Any:
        if (thread := current()) and not thread.group.is_killed:
            thread.group.on_print(text)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _StreamSwap(Swap):
    def _wrapping(self, found: Any) -> Any:
        return found and _Tee(found)


def _handle(thread: ScheduledThread, original: Any, logger: logging.Logger, record: logging.LogRecord) -> None:
    if not thread.group.is_killed:
        with unscheduled():  # so a record that a handler prints is not kept twice
            thread.group.on_log(record)
            original(logger, record)


SWAPS = [Swap(logging.Logger, "handle", _handle), *(_StreamSwap(sys, name, _Tee) for name in ("stdout", "stderr"))]
