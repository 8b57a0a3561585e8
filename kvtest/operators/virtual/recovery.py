"""Gives a program the time that it needs to get over one of the explorer's faults.

A controller's retries can be hurried, but a program's back-off is a sleep like any other. So in a disturbed run the
clock moves on, before the loop calls itself idle, until the program has made the refused call again. Otherwise a test
that asserts after `settle` would fail for no fault of the program's.
"""

from __future__ import annotations

from kvtest.api.wire import Request
from kvtest.fakes.apiserver.http.handler import Reply, Stream, Upgrade
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.threads.connections import Call

_LONGEST_SECONDS = 70.0
"""kopf tries a handler again after a minute."""
_INJECTED = b"injected fault"
_START = ("", "")


class Recovery:
    def __init__(self, loop: Loop, starts_at: float) -> None:
        self.was_let_down = False
        """A fault has struck it in this life."""
        self.to_repeat: dict[tuple[str, str], Call] = {}
        self._loop = loop
        self._owed = {_START: starts_at}
        """By method and path, each call that it has yet to make again, and when it is no longer waited for."""

    def saw_answer(self, call: Call, reply: Reply | Stream | Upgrade) -> None:
        key = ("WATCH", reply.request.path) if isinstance(reply, Stream) else (call.method, _path(call))
        if isinstance(reply, Stream):
            self._owed.pop(("GET", _path(call)), None)
        self._owed.pop(key, None)
        self.to_repeat.pop(key, None)
        if isinstance(reply, Reply) and reply.code >= 400 and (_INJECTED in reply.body or self._follows_a_fault(reply)):
            self._owe(key)
            self.to_repeat[key] = call

    def saw_broken_watch(self, request: Request) -> None:
        self._owe(("WATCH", request.path))

    def let_time_pass(self, due: float | None) -> bool:
        """`due` is the program's next timer. False if it is owed no more time."""
        loop = self._loop
        if due is None or not loop.chooser.disturbs or due > max(self._owed.values()):
            return False
        loop.fire_timers(min(due, loop.next_due() or due))
        return True

    def _follows_a_fault(self, reply: Reply) -> bool:
        """A conflict that the explorer has brought about, by letting others go first."""
        return reply.code == 409 and b'"Conflict"' in reply.body and self._loop.chooser.disturbs

    def _owe(self, key: tuple[str, str]) -> None:
        self.was_let_down = True
        self._owed[key] = self._loop.clock.now() + _LONGEST_SECONDS


def _path(call: Call) -> str:
    return call.target.partition("?")[0]
