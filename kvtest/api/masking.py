"""Keeps credentials and terminal codes out of what kvtest prints, since that ends up in the logs of CI.

- `masked` hides a value by where it stands in an object, and `redact` by what it looks like in a text.
- `safe` is `redact` with control characters escaped. Every message that quotes a cluster passes through it.
- The cost is linear in the text, however many Secrets there are. Masking twice changes nothing more.
"""

from __future__ import annotations

import base64
import json
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from kvtest.api.frozen import Json

MASK = "***"

_CREDENTIAL = r"(?:pass(?:word|wd|phrase)|token|(?:secret|api|access|private)[-_.]?key|(?:client-?|_)secret)s?"
_SENSITIVE_NAME = re.compile(rf"{_CREDENTIAL}$|^userData(Base64)?$|last-applied-configuration$", re.IGNORECASE)
_FLAG = rf"--?[\w.-]*{_CREDENTIAL}"
_WHOLE_ARGUMENT = re.compile(rf"{_FLAG}(=|\Z)", re.IGNORECASE)
_VALUE = r"""(?!(?:true|false|unknown)\b|\*\*\*)(?:\\?"[^"\n]+"|\\?'[^'\n]+'|[^\s"']+)"""
_IN_TEXT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""(://[^\s/:"]*+:)[^\s/"]+(?=@)""",  # scheme://user:password@host
        rf"""({_CREDENTIAL}=)(?!["'][,\]}}]){_VALUE}""",  # --password=x, PASSWORD=x, ?token=x
        rf"""((?<![\w.-]){_FLAG} ++)(?!-){_VALUE}""",  # --password x
        rf"""((?<![\w.-]){_FLAG}["'], ?["'])(?!-)[^"'\n]+""",  # ["--password", "x"]
    )
]
_SHORTEST_RECOGNISED = 6
"""Shorter values turn up in ordinary text by chance."""
_LONGEST_PIECE = 16


class Masked(str):
    """Shows as `***`, but compares as the value, so that a diff still notices that it changed."""

    __slots__ = ("hidden",)
    hidden: object

    def __new__(cls, hidden: object, prefix: str = "") -> Masked:
        masked = super().__new__(cls, prefix + MASK)
        masked.hidden = hidden
        return masked

    def __eq__(self, other: object) -> bool:
        return self.hidden == other.hidden if isinstance(other, Masked) else other == str(self)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Secrets:
    """Recognises the values of Secrets wherever they were copied to: in a message, say.

    A long value is known by its pieces, so that most of it is still found after it has been cut short.
    """

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._unread: set[str] = set()
        self._pieces: set[str] = set()
        self._short_lengths: dict[str, frozenset[int]] = {}
        """Those of the pieces that are shorter than most, by how they start."""
        self._lock = threading.RLock()

    def learn(self, secret: Json) -> None:
        """Costs next to nothing until a text is searched."""
        with self._lock:
            new = set(filter(None, (secret.get("data") or {}).values())) - self._values
            self._values |= new
            self._unread |= new

    def forget(self, values: set[str]) -> None:
        """As they stand in a Secret's `data`."""
        with self._lock:
            self._values -= values
            self._unread, self._pieces, self._short_lengths = set(self._values), set(), {}

    @classmethod
    def quoted_among(cls, values: set[str], texts: Iterable[str]) -> set[str]:
        """Those of the values that some text has a piece of."""
        secrets = cls()
        secrets._unread = set(values)
        found = {text[start:end] for text in texts for start, end in secrets._find(text)}
        return {value for value in values if found and not found.isdisjoint(_pieces(value))}

    @contextmanager
    def hidden_everywhere(self) -> Iterator[None]:
        """For as long as their cluster is open, since a view's `repr` cannot tell which cluster it came from."""
        _of_open_clusters.append(self)
        try:
            yield
        finally:
            _of_open_clusters.remove(self)

    def hide(self, text: str) -> str:
        parts, shown_from = [], -1
        for start, end in self._find(text):
            if start > shown_from:
                parts += [text[max(shown_from, 0) : start], MASK]
            shown_from = max(shown_from, end)
        return "".join([*parts, text[max(shown_from, 0) :]])

    def _find(self, text: str) -> Iterator[tuple[int, int]]:
        with self._lock:
            pieces, short_lengths = self._pieces, self._short_lengths
            while self._unread:
                for piece in _pieces(self._unread.pop()):
                    pieces.add(piece)
                    if len(piece) < _LONGEST_PIECE:
                        opening = piece[:_SHORTEST_RECOGNISED]
                        short_lengths[opening] = short_lengths.get(opening, frozenset()) | {len(piece)}
        for start in range(len(text) - _SHORTEST_RECOGNISED + 1) if pieces else ():
            for length in (_LONGEST_PIECE, *short_lengths.get(text[start : start + _SHORTEST_RECOGNISED], ())):
                if text[start : start + length] in pieces:
                    yield start, min(start + length, len(text))


_of_open_clusters: list[Secrets] = []


def safe(text: str) -> str:
    """Fit to print. Its lines stay lines."""
    return "\n".join(map(printable, redact(text).split("\n")))


def redact(text: str, *also: Secrets) -> str:
    """Without the values of the open clusters' Secrets, nor passwords in arguments and URLs."""
    for secrets in dict.fromkeys((*also, *_of_open_clusters)):
        text = secrets.hide(text)
    for pattern in _IN_TEXT:
        text = pattern.sub(rf"\1{MASK}", text)
    return text


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def masked(value: Any) -> Any:
    """A copy of some JSON without a Secret's values, nor those of fields, variables and flags named like passwords."""
    if isinstance(value, list):
        return [_masked_item(before, item) for before, item in zip([None, *value], value, strict=False)]
    if not isinstance(value, dict):
        return value
    hides_value = _is_sensitive(value.get("name"))
    result = {
        name: Masked(item)
        if _is_text(item) and (_is_sensitive(name) or (hides_value and name == "value"))
        else masked(item)
        for name, item in value.items()
    }
    for section in ("data", "stringData") if value.get("kind") == "Secret" else ():
        if isinstance(values := value.get(section), dict):
            result[section] = {name: None if item is None else Masked(item) for name, item in values.items()}
    return result


def masked_field(kind: str, path: Sequence[str | int], value: Any) -> Any:
    """`value` as `masked` would leave it at that path in an object of that kind."""
    if value is None or not path:
        return masked(value)
    for step in reversed(path):
        value = {step: value}
    value = masked({"kind": kind} | value)
    for step in path:
        value = value[step]
    return value


def _masked_item(before: object, item: object) -> Any:
    """In a list of arguments it is plain where a value ends, whatever it holds."""
    if isinstance(item, str):
        if (flag := _WHOLE_ARGUMENT.match(item)) and flag[1] and item[flag.end() :] not in ("", "true", "false"):
            return Masked(item, flag[0])
        if isinstance(before, str) and (flag := _WHOLE_ARGUMENT.match(before)) and not flag[1] and item[:1] != "-":
            return Masked(item)
    return masked(item)


def _pieces(encoded: str) -> Iterable[str]:
    forms = {encoded}
    with suppress(ValueError):
        text = base64.b64decode(encoded).decode().strip()
        forms |= {text, repr(text)[1:-1], json.dumps(text)[1:-1]}  # messages quote it, too
    for form in forms:
        if len(form) >= _SHORTEST_RECOGNISED:
            whole = (form[at : at + _LONGEST_PIECE] for at in range(0, len(form) - _LONGEST_PIECE, _LONGEST_PIECE))
            yield from (piece for piece in (*whole, form[-_LONGEST_PIECE:]) if not piece.isspace())


def _is_sensitive(name: object) -> bool:
    return isinstance(name, str) and bool(_SENSITIVE_NAME.search(name))


def _is_text(value: object) -> bool:
    """Switches such as `automountServiceAccountToken` and references to a Secret give nothing away."""
    return isinstance(value, str | int) and not isinstance(value, bool)
