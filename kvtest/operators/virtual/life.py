"""One run of a program, from its start to its death.

Only while its threads run, the standard library is patched, `random` is seeded, and `env`, `cwd` and its own
`sys.argv` apply.
"""

from __future__ import annotations

import asyncio
import gc
import inspect
import os
import random
import re
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, chdir, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from types import CoroutineType

from kvtest.clients.identity import Identity, calling_as
from kvtest.clients.stdlib import SWAPS
from kvtest.fakes.threads.group import ThreadGroup
from kvtest.fakes.threads.stacks import line_of
from kvtest.operators.log import Log
from kvtest.operators.program import ProgramEnded
from kvtest.timeline.recording import Timeline

GRACE_SECONDS = 30
"""Between SIGTERM and SIGKILL, as for a pod."""
_PYTEST = re.compile(r"pytest[^/]*(/__main__.py)?$")
"""A program must not parse pytest's arguments, but a test may put others in their place."""


@dataclass(frozen=True)
class Recipe:
    """What all the lives of a program have in common."""

    name: str
    main: Callable[[], object]
    env: Mapping[str, object] = field(default_factory=dict)
    cwd: str | Path | None = None
    around_steps: Callable[[], AbstractContextManager[object]] = nullcontext


class Life:
    def __init__(
        self,
        recipe: Recipe,
        identity: Identity,
        log: Log,
        dice: random.Random | None = None,
        around_threads: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self.threads = ThreadGroup(recipe.name, surround=self._surround, on_uncaught=self._saw_uncaught)
        self.threads.on_log, self.threads.on_print, self.threads.on_exit = log.add_record, log.add_text, self._end
        self.has_ended = False
        self.error: BaseException | None = None
        """What ended it, unless it ended well."""
        self._recipe = recipe
        self._identity = identity._replace(threads=self.threads)
        self.log = log
        self._random_state = dice and dice.getstate()
        self._around_threads = around_threads
        self._argv = [recipe.name] if _PYTEST.search(sys.argv[0]) else sys.argv
        SWAPS.look_for_imports()
        self.threads.start(threading.Thread(target=self._main, name=f"kvtest-{recipe.name}", daemon=False))

    def run(self, now: float, epoch: float | None = None) -> None:
        """Until every thread waits."""
        __tracebackhide__ = True
        self.threads.now, self.threads.epoch = now, epoch
        with self._surroundings():
            self.threads.run(until=lambda: self.has_ended)
        if self.threads.is_killed:  # by one of its own threads, so that the others could not unwind
            self.kill()

    def terminate(self) -> bool:
        """Sends it SIGTERM. False if it has no handler for that."""
        handler = None if self.has_ended else self.threads.signal_handlers.pop(signal.SIGTERM, None)

        def handle() -> None:
            try:
                assert handler
                handler()
            except SystemExit as request:
                self._end(request)

        if handler and not self.threads.is_killed:
            self.threads.start(threading.Thread(target=handle, name=f"kvtest-{self._recipe.name}-signal"))
            return True
        return False

    def kill(self) -> None:
        """Safe to repeat."""
        with self._surroundings(), warnings.catch_warnings(), _closing_new_coroutines():
            warnings.simplefilter("ignore")  # of what it has left unclosed, or unawaited
            self.threads.kill()

    @property
    def ending(self) -> str:
        if self.error is None:
            return "has ended"
        return f"ended with {type(self.error).__name__}: " + str(self.error).strip().partition("\n")[0]

    def report_end(self, timeline: Timeline) -> None:
        __tracebackhide__ = True
        if self.error:
            raise ProgramEnded(f"{self._recipe.name} {self.ending}") from self.error
        timeline.note(self._recipe.name, "error", self.ending)

    def stragglers(self) -> list[str]:
        """Once it has been killed: where each thread stands that would not end."""
        return [line_of(each.thread) for each in self.threads.threads if each.outlives_kill]

    def _main(self) -> None:
        __tracebackhide__ = True
        outcome = self._recipe.main()
        if inspect.isawaitable(outcome):
            asyncio.run(outcome if isinstance(outcome, Coroutine) else asyncio.wait_for(outcome, None))
        # As Python does before it exits.
        for pool in self.threads.pools:
            pool.shutdown(wait=False)
        while others := [each for each in self.threads.threads if not each.is_daemon]:
            others[0].thread.join()
        self._end(None)

    def _surround(self, run: Callable[[], object]) -> None:
        __tracebackhide__ = True
        with self._around_threads(), calling_as(self._identity):
            run()

    def _saw_uncaught(self, thread: threading.Thread, error: BaseException) -> None:
        """An exception that ends any thread ends the program, since it would go on with a part of it dead."""
        if thread is self.threads.main_thread or not isinstance(error, SystemExit):
            self._end(error)

    def _end(self, error: BaseException | None) -> None:
        if not self.has_ended and not self.threads.is_killed:
            self.has_ended = True
            self.error = None if isinstance(error, SystemExit) and not error.code else error
            if self.error:
                self.log.add_text("".join(traceback.format_exception(self.error)))

    @contextmanager
    def _surroundings(self) -> Iterator[None]:
        with ExitStack() as undo:
            for name, value in self._recipe.env.items():
                undo.callback(_set_variable, name, os.environ.get(name))
                _set_variable(name, str(value))
            if self._recipe.cwd:
                undo.enter_context(chdir(self._recipe.cwd))
            undo.enter_context(self._recipe.around_steps())
            undo.callback(self._put_argv_away, sys.argv)
            sys.argv = self._argv
            if self._random_state:
                undo.callback(self._put_dice_away, random.getstate())
                random.setstate(self._random_state)
            with SWAPS:
                yield

    def _put_argv_away(self, usual: list[str]) -> None:
        self._argv, sys.argv = sys.argv, usual

    def _put_dice_away(self, usual: tuple[object, ...]) -> None:
        self._random_state = random.getstate()
        random.setstate(usual)


@contextmanager
def _closing_new_coroutines() -> Iterator[None]:
    """Clean-up that is cut short leaves some unawaited, and Python would warn of them during some later test."""
    was_enabled = gc.isenabled()
    gc.disable()
    oldest = [was_enabled]
    try:
        yield
    finally:
        for young in takewhile(lambda each: each is not oldest, reversed(gc.get_objects(0))):
            if type(young) is CoroutineType and young.cr_origin and inspect.getcoroutinestate(young) == "CORO_CREATED":
                young.close()
        if was_enabled:
            gc.enable()


def _set_variable(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value
