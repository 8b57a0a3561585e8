"""Where a thread is, in the words of whoever wrote the program."""

from __future__ import annotations

import linecache
import os
import sys
import sysconfig
import threading
import traceback
from pathlib import Path

_KVTEST = f"{Path(__file__).parents[2]}{os.sep}"
_LIBRARIES = (_KVTEST, sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), "<")


def line_of(thread: threading.Thread, *, own_only: bool = False) -> str:
    """The innermost line that is no library's, or else, unless `own_only`, the innermost that is not kvtest's."""
    frame = sys._current_frames().get(thread.ident or 0)
    places = [(each.f_code.co_filename, line) for each, line in traceback.walk_stack(frame)] if frame else []
    for others in [_LIBRARIES] if own_only else [_LIBRARIES, (_KVTEST,)]:
        for file, line in places:
            if not file.startswith(others):
                return f"{Path(file).name}:{line} (`{linecache.getline(file, line).strip():.100}`)"
    return "" if own_only else "an unknown line"
