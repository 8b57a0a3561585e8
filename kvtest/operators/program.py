"""An operator that runs by itself, beside the cluster's loop."""

from __future__ import annotations

from abc import ABC, abstractmethod

from kvtest.api.errors import Failure


class ProgramEnded(Failure):
    """An operator ended while its test was still running."""


class Program(ABC):
    """What `cluster.start` returns for a command or a kopf operator. It is stopped when the cluster closes."""

    name: str

    @property
    @abstractmethod
    def output(self) -> str:
        """What it has printed or logged so far; of a great deal, the end."""

    @abstractmethod
    def stop(self) -> None:
        """Asks it to end, and waits until it has. Safe to repeat."""
