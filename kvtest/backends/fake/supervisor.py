"""Runs a fake cluster's actors on its loop."""

from __future__ import annotations

from collections.abc import Sequence

from kvtest.cluster.backend import Supervisor
from kvtest.fakes.loop.controllers import start_controllers
from kvtest.fakes.loop.scheduler import Loop
from kvtest.runtime.controller import Actor


class LoopSupervisor(Supervisor):
    def __init__(self, loop: Loop) -> None:
        self._loop = loop

    def run(self, actors: Sequence[Actor]) -> None:
        start_controllers(self._loop, actors)

    def stop(self, process: str) -> None:
        self._loop.paused.difference_update(runner.name for runner in self._loop.kill(process).runners)

    def restart(self, process: str) -> None:
        self._loop.restart(process)

    def resync(self, process: str) -> None:
        with self._loop.turn:
            self._loop.process(process).resync()

    def set_paused(self, actor: str, paused: bool) -> None:
        with self._loop.turn:  # so that a step on another thread has ended
            self._loop.runner(actor)
            (self._loop.paused.add if paused else self._loop.paused.discard)(actor)
