"""The default back end: an in-memory server, virtual time, and one deterministic loop."""

from __future__ import annotations

import random
from collections.abc import Collection
from datetime import date

from kvtest.api.syntax.times import format_time
from kvtest.api.wire import Caller
from kvtest.backends.fake.dates import start_of
from kvtest.backends.fake.endpoint import FakeEndpoint
from kvtest.backends.fake.installer import FakeInstaller
from kvtest.backends.fake.own_client import OwnClient
from kvtest.backends.fake.prebuilt import NAMESPACE
from kvtest.backends.fake.programs.keeper import LoopPrograms
from kvtest.backends.fake.supervisor import LoopSupervisor
from kvtest.backends.fake.waiter import LoopWaiter
from kvtest.backends.fake.webhooks import WebhookLink
from kvtest.backends.provider import Provider
from kvtest.cluster.backend import Backend
from kvtest.cluster.cluster import Cluster
from kvtest.cluster.harness import Harness
from kvtest.cluster.needs import NEEDS
from kvtest.fakes.apiserver import ApiServer, Commit
from kvtest.fakes.apiserver.flags import DEFAULT_FLAGS, Flags
from kvtest.fakes.apiserver.rbac.authorizer import Authorizer
from kvtest.fakes.loop.clock import START, VirtualClock
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.transports.in_process import InProcess
from kvtest.timeline.entries import Write
from kvtest.timeline.recording import Timeline

DEFAULT_K8S = "1.34"
START_DATE = format_time(START)


class FakeCluster(Cluster):
    """A fresh, empty cluster in memory: `with kvtest.FakeCluster(k8s="1.34") as cluster:`."""

    def __init__(self, k8s: str = DEFAULT_K8S, *, seed: int = 0, start_date: date | str = START_DATE) -> None:
        super().__init__(Harness(FakeBackend(k8s, seed=seed, start=start_of(start_date))))


class FakeProvider(Provider):
    def prepare(self) -> None:
        for k8s in self.settings.versions:
            self.open(k8s).close()

    def open(self, k8s: str, needs: Collection[str] = ()) -> FakeBackend:
        backend = FakeBackend(k8s, seed=self.settings.seed, start=start_of(self.settings.start_date or START_DATE))
        backend.need(*needs)
        backend.binaries = self.settings.binaries
        backend.installer.install_crds(self.settings.crds)
        return backend


class FakeBackend(Backend):
    name = "fake"
    offers = frozenset(NEEDS)
    waiter: LoopWaiter
    endpoint: FakeEndpoint

    def __init__(
        self, k8s: str = DEFAULT_K8S, *, seed: int = 0, start: float = START, flags: Flags = DEFAULT_FLAGS
    ) -> None:
        clock = VirtualClock(start)
        self.server = self.fake_server = server = ApiServer(
            k8s, now=clock.calendar.now, random=random.Random(seed), flags=flags
        )
        transport, timeline = InProcess(server), Timeline(start, now=clock.now)
        super().__init__(transport, clock, timeline, k8s=k8s, namespace=NAMESPACE, seed=seed)
        self._loop = Loop(server, clock, seed=seed, faults=self.call_faults.intercept, on_error=self._saw_error)
        self.calendar = clock.calendar
        server.observers.append(self._saw_commit)
        server.on_reply, server.on_refusal = self.replies.saw_reply, self.replies.saw_refusal
        self._webhooks = WebhookLink(server.webhook_client, self._loop, timeline)
        server.webhook_client.is_cut_off = self.call_faults.outages.strikes
        self.supervisor = LoopSupervisor(self._loop)
        self.waiter = LoopWaiter(self._loop, timeline, self.failures)
        self.rbac = Authorizer(server, self.waiter.saw_refusal)
        self.installer = FakeInstaller(self.admin, self.supervisor, server, self.rbac)
        self.endpoint = FakeEndpoint(server, self.send, self.waiter, self.failures, self.namespace)
        self.programs = LoopPrograms(self._loop, timeline, self.waiter, self.endpoint)

    @property
    def loop(self) -> Loop:
        return self._loop

    def close(self) -> None:
        self._webhooks.close()
        self.waiter.close()
        self.endpoint.close()
        for name in list(self._loop.processes):
            self._loop.kill(name)

    def _own_client(self, caller: Caller) -> OwnClient:
        return OwnClient(self.server, caller)

    def _saw_commit(self, commit: Commit) -> None:
        write = Write(
            commit.time - self._loop.clock.calendar.offset,
            commit.caller.name,
            commit.verb,
            commit.subresource,
            commit.old,
            commit.new,
            commit.warnings,
        )
        self.timeline.add(write)
        try:
            self.invariants.check_write(write)
        except Exception as failure:
            if not self._loop.is_in_step:
                raise
            self._loop.fail(failure)

    def _saw_error(self, actor: str, text: str) -> None:
        self.timeline.note(actor, "error", text)
