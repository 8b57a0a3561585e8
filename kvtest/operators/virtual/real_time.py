"""A spawned main on a real back end. Its threads still take turns, which is how it can be paused and killed."""

from __future__ import annotations

import threading
import time

from kvtest.api.wire import Caller
from kvtest.clients.identity import Identity
from kvtest.operators.host import Host
from kvtest.operators.log import Log
from kvtest.operators.real_time import Access, Activity, RealTimeProgram
from kvtest.operators.virtual.life import GRACE_SECONDS, Life, Recipe
from kvtest.runtime.clock import real_seconds

_POLL_SECONDS = 0.002


class RealTimeMain(RealTimeProgram):
    is_awaited_at_start = True  # a main that lists and then watches is just as easy to outrun

    def __init__(self, host: Host, caller: Caller, recipe: Recipe) -> None:
        super().__init__(caller)
        self._host = host
        self._recipe = recipe
        self._log = Log(self.name, lambda name, text: host.timeline.note(name, "error", text))
        self._life: Life | None = None
        self._is_paused = False
        self._runs = 0
        self._running = threading.RLock()
        self._driver = threading.Thread(target=self._drive, name=f"kvtest-{self.name}-driver", daemon=True)

    @property
    def output(self) -> str:
        return self._log.text

    def errors(self) -> list[str]:
        return self._log.errors()

    def begin(self, access: Access) -> None:
        endpoint = self._host.endpoint
        identity = Identity(endpoint, endpoint.api_client_as(self.caller, access.send), access.kubeconfig)
        with self._running:
            if not self.is_stopping:
                self._life = Life(self._recipe, identity, self._log)
                if self._driver.ident is None:
                    self._driver.start()

    def kill(self) -> None:
        with self._running:
            if self._life:
                self._life.kill()

    def set_paused(self, paused: bool) -> None:
        with self._running:
            self._is_paused = paused

    def activity(self) -> Activity:
        with self._running:
            threads = self._life and not self._life.threads.is_killed and self._life.threads
            is_busy = threads and threads.next_to_run(real_seconds())
            return Activity(bool(is_busy), messages=self._runs)

    def stop(self) -> None:
        if self.is_stopping:
            return
        self.is_stopping, self._is_paused = True, False
        with self.around_stop():
            if self._driver.ident:
                self._driver.join()
            if self._life and self._life.terminate():
                deadline = real_seconds() + GRACE_SECONDS
                while not self._life.has_ended and real_seconds() < deadline:
                    self._run_or_wait()
            self.kill()

    def _drive(self) -> None:
        try:
            while not self.is_stopping:
                self._run_or_wait()
        except Exception as failure:
            self._host.fail(failure)

    def _run_or_wait(self) -> None:
        with self._running:
            life = self._life
            if life and not self._is_paused and not life.threads.is_killed and life.threads.next_to_run(real_seconds()):
                self._runs += 1
                life.run(real_seconds())
                if life.has_ended and not self.is_stopping:
                    life.kill()
                    life.report_end(self._host.timeline)
                return
        time.sleep(_POLL_SECONDS)
