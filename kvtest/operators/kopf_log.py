"""What kopf logs on behalf of one operator. kopf catches every exception of a handler, and only its log shows them."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable

_MOST_LINES = 5000
_ERRORS_NAMED = 4


class KopfLog(logging.Handler):
    """It listens from its creation until `close`."""

    def __init__(self, name: str, is_own: Callable[[], bool], on_error: Callable[[str, str], None]) -> None:
        """`is_own` says whether the code that is logging is this operator's. `on_error` gets its name and one line."""
        super().__init__()
        self._operator = name
        self._is_own = is_own
        self._on_error = on_error
        self._lines: deque[str] = deque(maxlen=_MOST_LINES)
        self._errors: deque[str] = deque(maxlen=_ERRORS_NAMED)
        self.setFormatter(logging.Formatter("%(levelname)s %(message)s"))
        logging.getLogger("kopf").addHandler(self)

    @property
    def output(self) -> str:
        return "".join(self._lines.copy())

    def errors(self) -> list[str]:
        """The latest few, for the message of a wait that failed."""
        return [f"{self._operator} logged: {error}" for error in self._errors.copy()]

    def emit(self, record: logging.LogRecord) -> None:
        if not self._is_own():
            return
        self._lines.append(self.format(record) + "\n")
        if record.levelno >= logging.ERROR:
            if (error := _one_line(record)) not in self._errors:
                self._errors.append(error)
            self._on_error(self._operator, error)

    def close(self) -> None:
        logging.getLogger("kopf").removeHandler(self)
        super().close()


def _one_line(record: logging.LogRecord) -> str:
    text = record.getMessage().partition("\n")[0]
    if subject := getattr(record, "k8s_ref", None):
        text = f"{subject.get('kind')} {subject.get('name')}: {text}"
    if error := record.exc_info and record.exc_info[1]:
        said = str(error).strip().partition("\n")[0]
        text += f" ({type(error).__name__})" if said in text else f" ({type(error).__name__}: {said})"
    return text
