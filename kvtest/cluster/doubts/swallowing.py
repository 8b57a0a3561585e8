"""Works out, from an exception's traceback and the source, how it came to be caught."""

from __future__ import annotations

import ast
import linecache
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

_TEST_RUNNERS = ("_pytest.", "unittest.")
_NAMES_IT = re.compile(r"\b(AssertionError|InvariantBroken)\b")
_CATCHES_BLINDLY = re.compile(r"\bsuppress\(|\braises\((Base)?Exception\)")


class Catch(NamedTuple):
    how: Literal["expected", "by name", "blindly"]
    """`expected` is by `pytest.raises` or the like, which would have failed the test had it not come."""
    place: str


def catch_of(error: BaseException) -> Catch:
    """A traceback begins at the frame that caught it."""
    assert error.__traceback__
    frame, line = error.__traceback__.tb_frame, error.__traceback__.tb_lineno
    place = f"{Path(frame.f_code.co_filename).name}:{line}"
    if str(frame.f_globals.get("__name__")).startswith(_TEST_RUNNERS):
        return Catch("expected", place)
    catchers = _catchers(frame.f_code.co_filename, line)
    if not catchers or any(is_expecting for is_expecting, _ in catchers):  # with no source, nothing can be said
        return Catch("expected", place)
    return Catch("by name" if any(_NAMES_IT.search(text) for _, text in catchers) else "blindly", place)


def _catchers(file: str, line: int) -> list[tuple[bool, str]]:
    """What the `try` and `with` statements around a line catch, each with whether it is a test's `raises`."""
    found = []
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
            if isinstance(node, ast.Try | ast.TryStar) and _encloses(node.body, line):
                found += [(False, ast.unparse(handler.type) if handler.type else "") for handler in node.handlers]
            elif isinstance(node, ast.With) and _encloses(node.body, line):
                for text in (ast.unparse(item.context_expr) for item in node.items):
                    if _CATCHES_BLINDLY.search(text):
                        found.append((False, text))
                    elif "raises" in text.lower():
                        found.append((True, text))
    return found


def _encloses(body: list[ast.stmt], line: int) -> bool:
    return body[0].lineno <= line <= (body[-1].end_lineno or 0)
