"""Waiting that leaves the test's event loop running.

Other tasks keep real time, and may be about to do what is waited for. While there are any, virtual time starts at the
pace of real time and gathers speed, and a wait that is out of virtual time still lasts as long as a real one would.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable

from kvtest.cluster.backend import Backend
from kvtest.fakes.loop.pacing import Stopwatch

_TICK = 0.01
_ACCELERATION = 1.05
_REAL_PATIENCE = 60.0


async def wait_until(backend: Backend, holds: Callable[[], bool], timeout: float | None) -> bool:
    __tracebackhide__ = True
    waiter = backend.waiter
    deadline = backend.clock.now() + (waiter.patience if timeout is None else timeout)
    stopwatch, stride = Stopwatch(), 0.0
    while True:
        await asyncio.sleep(_TICK if stride else 0)
        left = max(0, deadline - backend.clock.now())
        if waiter.in_real_time:
            if waiter.wait_until(holds, 0):
                return True
            if stopwatch.read() >= (waiter.patience if timeout is None else timeout):
                return False
        elif len(asyncio.all_tasks()) == 1:
            return waiter.wait_until(holds, left)
        elif holds() or any(holds() for _ in backend.loop.advance_to(backend.clock.now() + min(stride, left))):
            waiter.wait_until(_true_at_first(holds), 0)
            return True
        elif not left and stopwatch.read() >= min(_REAL_PATIENCE, _REAL_PATIENCE if timeout is None else timeout):
            return False
        stride = min(max(_TICK, stride * _ACCELERATION), waiter.patience)


def _true_at_first(holds: Callable[[], bool]) -> Callable[[], bool]:
    """For letting the cluster run on from a state that has been seen, without asking about that state again."""
    answers = iter([True])
    return lambda: next(answers, False) or holds()
