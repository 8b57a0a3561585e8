"""What is wrong with one field of an object, worded as the real server words it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, Final, NamedTuple

from kvtest.api import errors
from kvtest.api.frozen import Json

OMIT: Final = object()
"""In place of a value that the message does not show."""

_ESCAPES = {"\a": "\\a", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\v": "\\v"}
_ESCAPES |= {'"': '\\"', "\\": "\\\\"}


class Verbatim(str):
    """A value that is shown as it is, without quotes."""


class FieldError(NamedTuple):
    reason: str
    label: str
    path: str
    value: Any = OMIT
    detail: str = ""

    @property
    def message(self) -> str:
        shown = "" if self.value is OMIT else show(self.value)
        return ": ".join(part for part in (self.label, shown, self.detail) if part)

    @property
    def cause(self) -> Json:
        return {"reason": self.reason, "message": self.message, "field": self.path}

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


def Required(path: str, detail: str = "") -> FieldError:
    return FieldError("FieldValueRequired", "Required value", path, OMIT, detail)


def Invalid(path: str, value: Any, detail: str) -> FieldError:
    return FieldError("FieldValueInvalid", "Invalid value", path, value, detail)


def TypeInvalid(path: str, value: Any, detail: str) -> FieldError:
    return FieldError("FieldValueTypeInvalid", "Invalid value", path, value, detail)


def Forbidden(path: str, detail: str) -> FieldError:
    return FieldError("FieldValueForbidden", "Forbidden", path, OMIT, detail)


def Duplicate(path: str, value: Any, detail: str = "") -> FieldError:
    return FieldError("FieldValueDuplicate", "Duplicate value", path, value, detail)


def NotFound(path: str, value: Any) -> FieldError:
    return FieldError("FieldValueNotFound", "Not found", path, value)


def NotSupported(path: str, value: Any, supported: Iterable[str]) -> FieldError:
    listed = ", ".join(quote(choice) for choice in supported)
    detail = f"supported values: {listed}" if listed else ""
    return FieldError("FieldValueNotSupported", "Unsupported value", path, value, detail)


def TooLong(path: str, limit: int, minor: int = 34) -> FieldError:
    unit = "byte" if limit == 1 and minor >= 34 else "bytes"
    detail = f"may not be more than {limit} {unit}" if minor >= 32 else f"must have at most {limit} bytes"
    return FieldError("FieldValueTooLong", "Too long", path, OMIT, detail)


def TooMany(path: str, count: int, limit: int, minor: int = 34) -> FieldError:
    unit = "item" if limit == 1 and minor >= 34 else "items"
    return FieldError("FieldValueTooMany", "Too many", path, count, f"must have at most {limit} {unit}")


def Immutable(path: str, value: Any) -> FieldError:
    return Invalid(path, value, "field is immutable")


def quote(text: str) -> str:
    """`text` in double quotes, escaped as Go's `%q` does it."""
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return '"' + "".join(_escape(character) for character in text) + '"'


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    if code < 0x80:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def show(value: Any) -> str:
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, str):
        return quote(value)
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")


def _in_go_syntax(value: Any) -> Any:
    """Servers before 1.34 show values as Go writes them. Structs would need their Go types, so they stay JSON."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return Verbatim(f"[]string{{{', '.join(map(quote, value))}}}")
    return "null" if value is None else value


def summary(problems: Iterable[object]) -> str:
    """One problem as it is, several in brackets, and none twice."""
    messages = list(dict.fromkeys(str(problem) for problem in problems))
    return messages[0] if len(messages) == 1 else f"[{', '.join(messages)}]"


def refusal(group: str, kind: str, name: str, problems: list[FieldError], minor: int = 34) -> errors.Invalid:
    """The 422 for an object with these problems."""
    if minor < 34:
        problems = [problem._replace(value=_in_go_syntax(problem.value)) for problem in problems]
    details: Json = {key: value for key, value in (("name", name), ("group", group), ("kind", kind)) if value}
    details["causes"] = [problem.cause for problem in problems]
    qualified = f"{kind}.{group}" if group else kind
    return errors.Invalid(f"{qualified} {quote(name)} is invalid: {summary(problems)}", details=details)
