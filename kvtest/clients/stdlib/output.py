"""What a program prints and logs goes where it always does, and to its group as well. A killed program says no more."""

from __future__ import annotations

import builtins
import io
import logging
import sys
from typing import Any

from kvtest.clients.stdlib.swapping import Swap
from kvtest.fakes.threads.group import ScheduledThread, unscheduled


def _handle(thread: ScheduledThread, original: Any, logger: logging.Logger, record: logging.LogRecord) -> None:
    if not thread.group.is_killed:
        with unscheduled():
            thread.group.on_log(record)
        original(logger, record)


def _print(thread: ScheduledThread, original: Any, *values: object, file: Any = None, **options: Any) -> None:
    if file not in (None, sys.stdout, sys.stderr):
        original(*values, file=file, **options)
    elif not thread.group.is_killed:
        original(*values, file=(text := io.StringIO()), **options)
        thread.group.on_print(text.getvalue())
        original(text.getvalue(), end="", file=file, flush=options.get("flush", False))


SWAPS = [Swap(logging.Logger, "handle", _handle), Swap(builtins, "print", _print, unless_mocked=True)]
