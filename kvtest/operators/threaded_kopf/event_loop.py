"""The event loop of kopf in real time. It can say whether it has work, stand still, and be cut off from the network."""

from __future__ import annotations

import asyncio
import selectors
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any
from weakref import WeakKeyDictionary

from kvtest.clients.libraries.kopf import runs_daemon_or_timer, runs_handlers
from kvtest.operators.real_time import Activity

_SECONDS_BETWEEN_CANCELS = 0.02


class _Selector(selectors.DefaultSelector):  # type: ignore[misc,valid-type,unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.is_asleep = False
        self.may_run = threading.Event()
        self.may_run.set()

    def select(self, timeout: float | None = None) -> Any:
        self.is_asleep = timeout is None or timeout > 0
        ready = super().select(timeout)
        self.is_asleep = False
        self.may_run.wait()
        return ready


class KopfLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._watched_selector = _Selector()
        super().__init__(self._watched_selector)
        self.may_run = self._watched_selector.may_run
        """While it is clear, the loop stands still."""
        self._is_cut_off = False
        self._messages = 0
        self._unfinished: set[object] = set()
        """Handlers on threads, and connections that await a reply."""
        self._connections: WeakKeyDictionary[Any, None] = WeakKeyDictionary()

    def activity(self) -> Activity:
        """For any thread. A daemon or a timer that blocks is no work: it may never end."""
        return Activity(not self._watched_selector.is_asleep or bool(self._unfinished), messages=self._messages)

    def cut_off(self) -> None:
        """Drops every connection, refuses new ones, and cancels the handlers that are running."""
        self._is_cut_off = True
        self.set_exception_handler(lambda *_: None)
        for transport in list(self._connections):
            transport.abort()
        self._cancel_handlers()

    def run_in_executor(self, executor: Executor | None, func: Callable[..., Any], *args: Any) -> Any:  # type: ignore[override]
        future = super().run_in_executor(executor, func, *args)
        if executor and not runs_daemon_or_timer(asyncio.current_task()):
            self._unfinished.add(future)
            future.add_done_callback(self._unfinished.discard)
        return future

    async def create_connection(self, *args: Any, **options: Any) -> Any:
        self._unfinished.add(connecting := object())
        try:
            transport, protocol = await super().create_connection(*args, **options)
        finally:
            self._unfinished.discard(connecting)
        if self._is_cut_off:
            transport.abort()
            raise ConnectionRefusedError("the operator has crashed")
        self._connections[transport] = None
        if hasattr(protocol, "__dict__") and hasattr(protocol, "data_received"):
            self._follow(transport, protocol)
        return transport, protocol

    def _cancel_handlers(self) -> None:
        """Again and again: kopf forgets a cancellation if the handler's thread then raises."""
        for task in filter(runs_handlers, asyncio.all_tasks(self)):
            task.cancel()
        self.call_later(_SECONDS_BETWEEN_CANCELS, self._cancel_handlers)

    def _follow(self, transport: Any, protocol: Any) -> None:
        """A real server does not say whose requests it is working on. But whoever wrote last awaits a reply."""

        def noting(method: Callable[..., object], note: Callable[[object], None]) -> Callable[..., object]:
            def noted(*args: object) -> object:
                self._messages += 1
                note(transport)
                return method(*args)

            return noted

        for name in ("write", "writelines"):
            setattr(transport, name, noting(getattr(transport, name), self._unfinished.add))
        for name in ("data_received", "connection_lost"):
            setattr(protocol, name, noting(getattr(protocol, name), self._unfinished.discard))
