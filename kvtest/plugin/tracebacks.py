"""A refusal is about the call that was refused, and not about the dozen frames of ours that led to it."""

from __future__ import annotations

from pathlib import Path
from types import TracebackType

import pytest

from kvtest.api.errors import ApiError, NotSupported, UsageError

_OURS = Path(__file__).parents[1]


def end_at_the_caller(failure: pytest.ExceptionInfo[BaseException]) -> None:
    if not isinstance(failure.value, ApiError | NotSupported | UsageError):
        return
    caller = failure.tb
    entry: TracebackType | None = caller
    while entry:
        if not Path(entry.tb_frame.f_code.co_filename).is_relative_to(_OURS):
            caller = entry
        entry = entry.tb_next
    caller.tb_next = None  # pytest walks the real traceback again, so it is not enough to shorten its own
    failure.traceback = type(failure.traceback)(failure.tb)
