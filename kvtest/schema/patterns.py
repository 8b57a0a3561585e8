"""Regular expressions in Go's dialect. RE2 shares it, and matches in linear time whatever the pattern."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

_MOST_MEMORY = 64 * 1024 * 1024
_GO_WORDING = {
    "missing )": "missing closing )",
    "missing ]": "missing closing ]",
    "invalid perl operator": "invalid or unsupported Perl syntax",
    "no argument for repetition operator": "missing argument to repetition operator",
    "bad repetition operator": "invalid nested repetition operator",
    "invalid repetition size": "invalid repeat count",
    "trailing \\": "trailing backslash at end of expression",
}


class PatternError(ValueError):
    """Go would refuse the pattern, as it does lookaround and backreferences."""


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> Any:
    """An object with the methods of `re.Pattern`."""
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, _MOST_MEMORY
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        problem, _, part = error.args[0].decode(errors="replace").partition(": ")
        raise PatternError(f"error parsing regexp: {_GO_WORDING.get(problem, problem)}: `{part}`") from None
