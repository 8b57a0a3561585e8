"""Real-time programs on a real server. Their calls go straight to it, so only the programs can be watched."""

from __future__ import annotations

from kvtest.cluster.backend import Backend
from kvtest.cluster.programs import Programs
from kvtest.operators.real_time import Access, RealTimeProgram, stay_idle

_QUIET_SECONDS = 0.15
"""Long enough for a server to send the event of a write, and for client-go to see that its caches are filled."""


class RealPrograms(Programs):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend.timeline)
        self._backend = backend

    def restart(self, name: str) -> None:
        program = self._only(name)
        program.kill()
        self._begin(program)
        program.set_paused(program in self.paused)
        self._await_start(program)

    def resync(self, name: str) -> None:
        self._backend.need("deterministic-loop")

    def _begin(self, program: RealTimeProgram) -> None:
        program.begin(Access(self._backend.endpoint.kubeconfig_as(program.caller), self._backend.send))

    def _settle_actors(self) -> None:
        __tracebackhide__ = True
        self._backend.waiter.settle()

    def _are_at_rest(self, programs: list[RealTimeProgram]) -> bool:
        writes = self._timeline.total
        return stay_idle(programs, _QUIET_SECONDS) and writes == self._timeline.total
