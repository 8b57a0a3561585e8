"""The default back end: an in-memory server, virtual time, and one deterministic loop."""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from kvtest.api.admission import Webhook
from kvtest.api.errors import Forbidden
from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.api.wire import Caller
from kvtest.backends.fake import prebuilt
from kvtest.backends.fake.external_clients import REAL_PATIENCE, VIRTUAL_PATIENCE, Outsiders
from kvtest.backends.provider import Provider
from kvtest.bundles.base import Bundle
from kvtest.cluster.backend import Backend
from kvtest.cluster.cluster import Cluster
from kvtest.cluster.needs import NEEDS, require
from kvtest.cluster.seeding import sparing_the_seeder
from kvtest.fakes.apiserver import ApiServer, Commit
from kvtest.fakes.apiserver.rbac.authorizer import Authorizer
from kvtest.fakes.loop.clock import START, VirtualClock
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.transports.in_process import InProcess
from kvtest.runtime.controller import Actor
from kvtest.runtime.intercept import Send
from kvtest.timeline.recording import Note, Timeline, Write

DEFAULT_K8S = "1.34"

_REFUSALS_NAMED = 4


class FakeCluster(Cluster):
    """A fresh, empty cluster in memory: `with kvtest.FakeCluster(k8s="1.34") as cluster:`."""

    def __init__(self, k8s: str = DEFAULT_K8S, *, seed: int = 0) -> None:
        super().__init__(FakeBackend(k8s, seed=seed))


class FakeProvider(Provider):
    def prepare(self) -> None:
        for k8s in self.settings.versions:
            self.open(k8s).close()

    def open(self, k8s: str, needs: Collection[str] = ()) -> FakeBackend:
        require(needs, FakeBackend.offers, FakeBackend.name)
        backend = FakeBackend(k8s, seed=self.settings.seed)
        backend.install_crds(self.settings.crds)
        return backend


class FakeBackend(Backend):
    name = "fake"
    offers = frozenset(NEEDS)

    def __init__(self, k8s: str = DEFAULT_K8S, *, seed: int = 0, start: float = START) -> None:
        clock = VirtualClock(start)
        self.server = ApiServer(k8s, now=clock.now, random=random.Random(seed))
        transport, timeline = InProcess(self.server), Timeline(start)
        super().__init__(transport, clock, timeline, k8s=k8s, namespace=prebuilt.NAMESPACE, seed=seed)
        self._prebuilt = prebuilt.bare(k8s, start)
        self._furnished: set[str] = set()
        self._loop = Loop(self.server, clock, seed=seed, faults=self.faults.intercept, on_error=self._saw_error)
        self.server.observers.append(self._saw_commit)
        self.outsiders = Outsiders(self._loop, self.faults.intercept, self.namespace)
        """Also makes an official client or a kubeconfig for any other caller."""
        self.socketless_address = self.outsiders.address
        self._api_client: Any = None
        self.rbac = Authorizer(self.server, self._saw_refusal)
        self._refusals: dict[str, str] = {}

    @property
    def in_real_time(self) -> bool:
        return self.outsiders.pacer is not None

    @property
    def patience(self) -> float:  # type: ignore[override]
        return REAL_PATIENCE if self.in_real_time else VIRTUAL_PATIENCE

    @property
    def loop(self) -> Loop:
        return self._loop

    def install_crds(self, crds: Sequence[Json]) -> None:
        if crds and not self._skip_ahead(crds, (), ()):
            prebuilt.create_missing(self.admin, crds)

    def furnish(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        if self._is_untouched() and self._skip_ahead(bundle.crds(), bundle.objects(), actors):
            self._furnished.add(bundle.name)

    def install(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        if bundle.name in self._furnished:
            self._add_webhooks_of(bundle)
            self.run(actors)
        else:
            super().install(bundle, actors)

    def add_webhooks(self, webhooks: Sequence[Webhook]) -> None:
        for webhook in webhooks:
            self.server.add_webhook(sparing_the_seeder(webhook))

    def run(self, actors: Sequence[Actor]) -> None:
        self._loop.start(actors)

    def stop(self, name: str) -> Sequence[Actor]:
        return self._loop.stop(name)

    def set_paused(self, actor: str, paused: bool) -> None:
        self._loop.worker(actor)
        (self._loop.paused.add if paused else self._loop.paused.discard)(actor)

    def settle(self) -> None:
        __tracebackhide__ = True
        self._loop.settle()
        self.outsiders.raise_failure()

    def wait_until(self, holds: Callable[[], bool], timeout: float) -> bool:
        __tracebackhide__ = True
        return self._wait(holds, timeout, self._loop.steps)

    def wait_until_gone(self, holds: Callable[[], bool], timeout: float) -> bool:
        __tracebackhide__ = True
        if not self._loop.chooser.hurries:
            return self.wait_until(holds, timeout)
        self.is_behind = self._wait(holds, timeout, lambda: iter(self._loop.step, False))
        return self.is_behind

    def catch_up(self) -> None:
        __tracebackhide__ = True
        if self.is_behind:
            self.is_behind = False
            self.settle()

    def come_to_rest(self) -> None:
        __tracebackhide__ = True
        self._loop.run_to_rest()

    def busy(self) -> Iterable[str]:
        with self.server.lock:
            work = list(self._loop.busy())
            unsaid = [(who, why) for why, who in self._refusals.items() if not any(why in line for line in work)]
        return [*(f"{who} was refused: {why}" for who, why in unsaid[-_REFUSALS_NAMED:]), *work]

    def api_client(self) -> Any:
        if self._api_client is None:
            self._api_client = self.outsiders.api_client()
        return self._api_client

    def api_client_as(self, caller: Caller, send: Send) -> Any:
        return self.outsiders.api_client(caller, send)

    def is_address(self, url: str) -> bool:
        https = self.outsiders.https
        return url.startswith(f"{self.socketless_address}/") or bool(https and url.startswith(f"{https.url}/"))

    def pool_for(self, url: str) -> Any:
        https = self.outsiders.https
        # A sync that called back over HTTPS would wait for the lock that it holds itself.
        would_deadlock = https and url.startswith(f"{https.url}/") and self.outsiders.is_called_back()
        return self.outsiders.pool() if would_deadlock or url.startswith(f"{self.socketless_address}/") else None

    def kubeconfig(self) -> Path:
        return self.outsiders.kubeconfig()

    def kubeconfig_as(self, caller: Caller) -> Path:
        return self.outsiders.kubeconfig(caller)

    def fail(self, failure: BaseException) -> None:
        self.outsiders.on_failure(failure)

    def verify(self) -> None:
        __tracebackhide__ = True
        self.outsiders.raise_failure()
        super().verify()

    def close(self) -> None:
        self.outsiders.close()
        for name in list(self._loop.processes):
            self._loop.stop(name)

    def _wait(self, holds: Callable[[], bool], timeout: float, run_on: Callable[[], Iterable[object]]) -> bool:
        """Once it holds, what is runnable at that instant still runs, for as long as it goes on holding."""
        __tracebackhide__ = True
        self.is_behind, deadline = False, self.clock.now() + timeout
        while self._comes_about(holds, timeout):
            if self._loop.chooser.ends_wait(self._lasts(holds, run_on())):
                return True
            timeout = max(0, deadline - self.clock.now())
        return False

    def _comes_about(self, holds: Callable[[], bool], timeout: float) -> bool:
        __tracebackhide__ = True
        self._loop.waiting = True
        try:
            return holds() or any(holds() for _ in self.outsiders.moments(timeout))
        finally:
            self._loop.waiting = False

    def _lasts(self, holds: Callable[[], bool], steps: Iterable[object]) -> bool:
        __tracebackhide__ = True
        seen = self.timeline.total
        return all(seen == (seen := self.timeline.total) or holds() for _ in steps)

    def _is_untouched(self) -> bool:
        start = self._prebuilt.server
        return (self.server.revision, self.server.now) == (start.revision, start.now) and self.server.is_unattended

    def _skip_ahead(self, crds: Sequence[Json], objects: Sequence[Object], actors: Sequence[Actor]) -> bool:
        with self.server.lock:
            if not self._is_untouched():
                return False
            self._prebuilt = self._prebuilt.plus(crds, objects, actors)
            self.server.skip_to(self._prebuilt.server)
            self.rbac.forget_policy()
            return True

    def _saw_commit(self, commit: Commit) -> None:
        write = Write(
            commit.time, commit.caller.name, commit.verb, commit.subresource, commit.old, commit.new, commit.warnings
        )
        self.timeline.add(write)
        try:
            self.invariants.check_write(write)
        except Exception as failure:
            if not self._loop.syncing:
                raise
            self._loop.fail(failure)

    def _saw_refusal(self, caller: Caller, refusal: Forbidden) -> None:
        """An operator may swallow a 403, and then nothing else would show why it did not do its job."""
        if refusal.message not in self._refusals:
            self._refusals[refusal.message] = caller.name
            self.timeline.add(Note(self.clock.now(), caller.name, "error", f"was refused: {refusal}"))

    def _saw_error(self, actor: str, key: str, error: Exception) -> None:
        self.timeline.add(Note(self.clock.now(), actor, "error", f"will retry {key}: {error}"))
