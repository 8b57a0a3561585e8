"""Lets the programs on a loop answer a call on a real socket, such as the API server's to an operator's webhook."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import TypeVar

from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.threads.group import current, unscheduled

T = TypeVar("T")

_POLL_SECONDS = 0.0005


def with_programs_running(loop: Loop, call: Callable[[], T]) -> T:
    """Makes the call on another thread. Until it returns, programs run and are served, and the clock stands still.

    Any thread may use it, in a step or a request too, but not under the store's lock. The call must have a time-out.
    """
    __tracebackhide__ = True
    if not any(runner.is_serving for runner in list(loop.runners.values())):
        return call()
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    with unscheduled():
        caller = threading.Thread(target=copy_context().run, args=(work,), name="kvtest-call", daemon=True)
        caller.start()
    if thread := current():  # a program has used the test's `cluster`, so it must give up its own turn
        thread.group.outside.expect(outcome, "a webhook's answer", outcome.done)
        thread.wait(outcome.done)
    while not outcome.done():
        if not loop.serve_visitors():
            wait([outcome], _POLL_SECONDS)
    with unscheduled():
        caller.join()
    return outcome.result()
