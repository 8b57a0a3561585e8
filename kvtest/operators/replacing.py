"""Runs a bundle's `Replacement`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from kvtest.api.wire import Caller
from kvtest.operators.command import Command
from kvtest.operators.host import Host
from kvtest.operators.real_time import Access


class ReplacingCommand(Command):
    """Each life has the arguments of its time, so that a bundle can upgrade it with a restart."""

    def __init__(self, host: Host, caller: Caller, arguments: Callable[[], Sequence[str]]) -> None:
        super().__init__(host, caller, ())
        self._present_arguments = arguments

    def begin(self, access: Access) -> None:
        self._arguments = self._present_arguments()
        super().begin(access)
