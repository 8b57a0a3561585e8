"""A program on a fake cluster's loop, through all of its lives.

- If it ends with an error, the test fails, unless a fault had struck it: then it is started again, as a pod would be.
- While it serves a real socket, callers are answered even between the test's waits.
"""

from __future__ import annotations

import threading
from collections.abc import Mapping
from contextlib import suppress

from kvtest.api.wire import Caller
from kvtest.clients.endpoint import Endpoint
from kvtest.fakes.loop.old_lists import OldLists
from kvtest.fakes.loop.process import Crash
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.loop.turn import NO_COMPANY
from kvtest.fakes.threads.group import unscheduled
from kvtest.operators.log import Log
from kvtest.operators.program import Program
from kvtest.operators.virtual.identity import in_memory
from kvtest.operators.virtual.life import Life, Recipe
from kvtest.operators.virtual.process import VirtualProcess, VirtualRunner
from kvtest.timeline.recording import Timeline

_RESTART_SECONDS = 10
_LOOK_SECONDS = 0.02


class VirtualProgram(Program):
    def __init__(self, loop: Loop, timeline: Timeline, endpoint: Endpoint, caller: Caller, recipe: Recipe) -> None:
        loop.check_unused(caller.name)
        self.name = caller.name
        self._loop = loop
        self._timeline = timeline
        self._caller = caller
        self._recipe = recipe
        self._log = Log(self.name, loop.on_error)
        self._identity, self._remove_files = in_memory(endpoint)
        self._stopped = threading.Event()
        self._doorman: threading.Thread | None = None
        self._begin({})

    @property
    def output(self) -> str:
        return self._log.text

    def stop(self) -> None:
        __tracebackhide__ = True
        if self._stopped.is_set():
            return
        self._stopped.set()
        if self._doorman:
            self._doorman.join()
        with self._loop.turn:
            try:
                with self._loop.undisturbed(), suppress(Crash):
                    self._runner.stop()
            finally:
                if self._runner.process.alive:
                    self._loop.kill(self.name)
                self._remove_files()
                self._warn_of_stragglers()

    def _begin(self, stale: Mapping[str, str], when: float = 0) -> None:
        loop, name = self._loop, self.name
        with loop.turn:
            self._life = life = Life(self._recipe, self._identity, self._log, loop.dice_for(name), loop.turn.borrowed)
            life.threads.outside.on_listen = self._start_doorman
            old_lists = OldLists(loop.server, stale)
            process = VirtualProcess(name, old_lists, self._begin_again)
            self._runner = VirtualRunner(
                loop,
                self._timeline,
                process,
                life,
                self._caller,
                on_end=self._saw_end,
                old_lists=old_lists,
                not_before=when,
            )
            loop.add(self._runner)

    def _begin_again(self, stale: Mapping[str, str]) -> None:
        self._warn_of_stragglers()
        self._begin(stale)

    def _saw_end(self) -> None:
        __tracebackhide__ = True
        life, runner = self._life, self._runner
        if life.error and runner.recovery.was_let_down:
            self._loop.on_error(self.name, f"{life.ending}, and starts again in {_RESTART_SECONDS} s")
            self._loop.kill(self.name)
            self._begin({}, self._loop.clock.now() + _RESTART_SECONDS)
            return
        runner.is_under_test = False  # so that the explorer does not start it again
        for feed in runner.process.feeds:
            feed.disconnect()
        life.kill()
        life.report_end(self._timeline)

    def _warn_of_stragglers(self) -> None:
        for line in self._life.stragglers():
            advice = "Write `except Exception:` there, and not a bare `except:`."
            self._timeline.warn(self.name, f"A thread of {self.name} ignores being killed, at {line}. {advice}")

    def _start_doorman(self) -> None:
        if self._doorman is None and not self._stopped.is_set():
            self._doorman = threading.Thread(target=self._let_visitors_in, name=f"kvtest-{self.name}-door", daemon=True)
            with unscheduled():
                self._doorman.start()
            NO_COMPANY.add(self._doorman)

    def _let_visitors_in(self) -> None:
        """For a test that is blocked in a call to the program's own server, and so does not run the loop."""
        loop, chances, were_waiting = self._loop, -1, False
        while not self._stopped.wait(_LOOK_SECONDS):
            is_left_alone, chances = chances == loop.chances, loop.chances
            with loop.turn.if_free() as is_mine:
                are_waiting = is_mine and is_left_alone and self._life.threads.outside.has_visitors()
                while are_waiting and were_waiting and loop.serve_visitors():
                    pass
            were_waiting = are_waiting
