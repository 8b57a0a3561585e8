"""What goes wrong on another thread than the test's is kept, until the test's next wait or its end raises it."""

from __future__ import annotations

from collections.abc import Callable


class Failures:
    """Only the first counts: later ones are mostly its consequences."""

    def __init__(self) -> None:
        self.listeners: list[Callable[[BaseException], None]] = []
        """Told of every failure, on the thread that met it."""
        self._unraised: BaseException | None = None
        self._has_failed = False

    def add(self, failure: BaseException) -> None:
        if not self._has_failed:
            self._has_failed, self._unraised = True, failure
        for listener in self.listeners:
            listener(failure)

    def clear(self) -> None:
        """The next counts as a first again."""
        self._has_failed, self._unraised = False, None

    def raise_first(self) -> None:
        __tracebackhide__ = True
        if self._unraised:
            failure, self._unraised = self._unraised, None
            raise failure
