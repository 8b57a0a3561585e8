"""Runs actors against a real server, on threads."""

from __future__ import annotations

from collections.abc import Sequence

from kvtest.cluster.backend import Supervisor
from kvtest.runtime.controller import Actor
from kvtest.runtime.threads.manager import Manager


class ThreadSupervisor(Supervisor):
    def __init__(self, manager: Manager) -> None:
        self._manager = manager

    def run(self, actors: Sequence[Actor]) -> None:
        self._manager.start(actors)

    def stop(self, process: str) -> None:
        self._manager.stop(process)

    def restart(self, process: str) -> None:
        self._need_to_run(process)
        self.run(self._manager.stop(process))

    def resync(self, process: str) -> None:
        self._need_to_run(process)
        self._manager.resync(process)

    def set_paused(self, actor: str, paused: bool) -> None:
        self._need_to_run(actor)
        worker = self._manager.worker(actor)
        if paused:
            worker.pause()
        else:
            worker.resume()

    def _need_to_run(self, name: str) -> None:
        self.take_control_of(name)
