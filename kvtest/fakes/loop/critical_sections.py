"""Tells whether a sync may hold a lock, in which case another of its controller's cannot be nested in it.

Any call can fail, so code that holds a lock across one must release it by `with` or `finally`. Whatever stands in such
a block is therefore taken for a critical section, unless the block only suppresses an error.
"""

from __future__ import annotations

import ast
import linecache
import os
import traceback
from collections.abc import Container
from functools import cache
from pathlib import Path
from types import CodeType

_TOOLKIT = f"{Path(__file__).parents[2]}{os.sep}"


def is_in_critical_section(outermost: CodeType) -> bool:
    """Looks at this thread's frames, back to the latest call of `outermost`."""
    for frame, line in traceback.walk_stack(None):
        code = frame.f_code
        if code is outermost:
            break
        if code.co_exceptiontable and not code.co_filename.startswith(_TOOLKIT):
            guarded = _guarded_lines(code.co_filename)
            if guarded is None or line in guarded:
                return True
    return False


@cache
def _guarded_lines(filename: str) -> Container[int] | None:
    """`None` if the source cannot be had."""
    source = "".join(linecache.getlines(filename))
    try:
        blocks = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt) and _may_lock(node)]
    except SyntaxError:  # the file has changed since it was imported
        return None
    return {line for block in blocks for line in range(block.lineno, (block.end_lineno or 0) + 1)} if source else None


def _may_lock(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.With):
        return any("suppress(" not in ast.unparse(item.context_expr) for item in statement.items)
    return isinstance(statement, ast.Try | ast.TryStar) and bool(statement.finalbody)
