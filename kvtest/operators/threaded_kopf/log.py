"""What kopf logs on behalf of one operator that runs in real time."""

from __future__ import annotations

import logging
from collections.abc import Callable

from kvtest.operators.log import Log


class KopfLog(logging.Handler):
    """It listens from its creation until `close`."""

    def __init__(self, log: Log, is_own: Callable[[], bool]) -> None:
        """`is_own` says whether the code that is logging is this operator's."""
        super().__init__()
        self._is_own = is_own
        self._log = log
        logging.getLogger("kopf").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if self._is_own():
            self._log.add_record(record)

    def close(self) -> None:
        logging.getLogger("kopf").removeHandler(self)
        super().close()
