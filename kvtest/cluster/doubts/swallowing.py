"""Works out, from an exception's traceback and the source, how it came to be caught."""

from __future__ import annotations

import ast
import linecache
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

_TEST_RUNNERS = ("_pytest.", "unittest.")
_BY_NAME = re.compile(r"\b(AssertionError|InvariantBroken)\b")
_BLINDLY = re.compile(r"\b(Base)?Exception\b")

How = Literal["expected", "by name", "blindly"]
"""`expected` is by `pytest.raises` or the like, which would have failed the test had it not come."""


class Catch(NamedTuple):
    how: How
    place: str


def catch_of(error: BaseException) -> Catch:
    """A traceback begins at the frame that caught it. Where the source doesn't say how, it counts as expected."""
    assert error.__traceback__
    frame, line = error.__traceback__.tb_frame, error.__traceback__.tb_lineno
    file = frame.f_code.co_filename
    how: How = "expected"
    if not str(frame.f_globals.get("__name__")).startswith(_TEST_RUNNERS):
        with suppress(SyntaxError):
            *_, how = how, *_catches(ast.parse("".join(linecache.getlines(file))), line)
    return Catch(how, f"{Path(file).name}:{line}")


def _catches(module: ast.Module, line: int) -> Iterator[How]:
    """Of the statements around a line that would stop the error, from the outermost in."""
    for node in ast.walk(module):
        if isinstance(node, ast.Try | ast.TryStar) and _encloses(node.body, line):
            for handler in node.handlers:
                if how := _how(ast.unparse(handler.type) if handler.type else "BaseException"):
                    if ast.unparse(handler.body[-1]) not in ("raise", f"raise {handler.name}"):
                        yield how
                    break
        elif isinstance(node, ast.With) and _encloses(node.body, line):
            for text in (ast.unparse(item.context_expr) for item in node.items):
                if "raises" in text.lower():
                    yield "blindly" if _how(text) == "blindly" and "match=" not in text else "expected"
                elif "suppress(" in text and (how := _how(text)):
                    yield how


def _how(caught: str) -> How | None:
    return "by name" if _BY_NAME.search(caught) else "blindly" if _BLINDLY.search(caught) else None


def _encloses(body: list[ast.stmt], line: int) -> bool:
    return body[0].lineno <= line <= (body[-1].end_lineno or 0)
