"""What a program has printed and logged. kopf catches every exception of a handler, and only its log shows them."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable

_MOST_LINES = 5000
_ERRORS_NAMED = 4
_FORMAT = logging.Formatter("%(levelname)s %(message)s")


class Log:
    def __init__(self, name: str, on_error: Callable[[str, str], None]) -> None:
        """`on_error` gets the program's name and one line."""
        self._name = name
        self._errors: deque[str] = deque(maxlen=_ERRORS_NAMED)
        self._on_error = on_error
        self._lines: deque[str] = deque(maxlen=_MOST_LINES)

    @property
    def text(self) -> str:
        return "".join(self._lines.copy())

    def errors(self) -> list[str]:
        """The latest few, for the message of a wait that failed."""
        return [f"{self._name} logged: {error}" for error in self._errors.copy()]

    def add_text(self, text: str) -> None:
        self._lines.append(text)

    def add_record(self, record: logging.LogRecord) -> None:
        self.add_text(_FORMAT.format(record) + "\n")
        if record.levelno >= logging.ERROR:
            self.add_error(_one_line(record))

    def add_error(self, line: str) -> None:
        if line not in self._errors:
            self._errors.append(line)
        self._on_error(self._name, line)


def _one_line(record: logging.LogRecord) -> str:
    text = record.getMessage().partition("\n")[0][:240]
    if subject := getattr(record, "k8s_ref", None):
        text = f"{subject.get('kind')} {subject.get('name')}: {text}"
    if error := record.exc_info and record.exc_info[1]:
        said = str(error).strip().partition("\n")[0]
        text += f" ({type(error).__name__})" if said in text else f" ({type(error).__name__}: {said})"
    return f"{text:.300}"
