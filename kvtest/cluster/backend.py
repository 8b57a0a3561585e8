"""All that differs between a fake cluster and a real one. One `Backend` serves one `Cluster`, in five roles:

- its `installer` puts in CRDs, admission and bundles;
- its `supervisor` runs, restarts and pauses actors;
- its `programs` does the same for commands, and for kopf in real time;
- its `waiter` lets the cluster run while the test waits;
- its `endpoint` is the way in for other people's clients.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

from kvtest.api.admission import Webhook
from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json
from kvtest.api.wire import Caller
from kvtest.bundles.base import Bundle
from kvtest.clients.endpoint import Endpoint
from kvtest.cluster.bundle_parts import api_groups_of, crds_of, objects_of, webhooks_of
from kvtest.cluster.call_faults import CallFaults
from kvtest.cluster.doubts import Doubts
from kvtest.cluster.failures import Failures
from kvtest.cluster.invariants import Invariants
from kvtest.cluster.needs import require
from kvtest.cluster.objects.seeding import Seeder
from kvtest.cluster.programs import Programs
from kvtest.cluster.replaced import Replaced
from kvtest.cluster.replies import Replies
from kvtest.cluster.scopes import Scopes
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.apiserver.registry.aggregated import AggregatedVersion
from kvtest.fakes.loop.scheduler import Loop
from kvtest.runtime.client import Client, Transport
from kvtest.runtime.clock import Clock
from kvtest.runtime.controller import Actor
from kvtest.runtime.intercept import Intercepted, Interceptor, Send
from kvtest.timeline.recording import Timeline


def real_pause(seconds: float) -> float:
    """How long `Waiter.run_for` lasts at most, where time is real."""
    return min(max(seconds, 0.1), 1.0)


class Supervisor(ABC):
    """A process is named by itself or by one of its actors."""

    @abstractmethod
    def run(self, actors: Sequence[Actor]) -> None:
        """Their calls pass the back end's `call_faults`."""

    @abstractmethod
    def stop(self, process: str) -> None: ...

    @abstractmethod
    def restart(self, process: str) -> None: ...

    @abstractmethod
    def resync(self, process: str) -> None: ...

    @abstractmethod
    def set_paused(self, actor: str, paused: bool) -> None: ...

    def take_control_of(self, actor: str) -> None:  # noqa: B027
        """The test is about to disturb that actor, so no real program may go on doing its job."""


class Installer(ABC):
    def __init__(self, admin: Client, namespace: str, supervisor: Supervisor) -> None:
        self._admin = admin
        self._namespace = namespace
        self._supervisor = supervisor
        self.wrap_webhook: Callable[[Webhook], Webhook] = lambda webhook: webhook
        self.intercept_api_call: Interceptor = lambda request, send: send(request)

    @abstractmethod
    def install_crds(self, crds: Sequence[Json]) -> None:
        """Returns once they are served. A CRD whose name is taken is left as it is."""

    @abstractmethod
    def add_webhooks(self, webhooks: Sequence[Webhook]) -> None:
        """They apply to everyone but `seeding.SEEDER`."""

    @abstractmethod
    def add_api_group(self, versions: Sequence[AggregatedVersion]) -> None:
        """Returns once it is served. The first version is the preferred one."""

    @abstractmethod
    def route_service(self, service: str, port: int) -> None:
        """The server's calls to that `namespace/name` go to a port on loopback."""

    def prepare(self, bundle: Bundle, actors: Sequence[Actor]) -> None:  # noqa: B027
        """A chance to put in the CRDs and objects of each bundle of one `start`, before any of them is installed."""

    def install(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        self.install_crds(crds_of(bundle))
        self._add_functions_of(bundle)
        Seeder(self._admin.transport, self._namespace).seed_missing(objects_of(bundle))
        self._supervisor.run(actors)

    def _add_functions_of(self, bundle: Bundle) -> None:
        """Its webhooks and its API groups."""
        webhooks = webhooks_of(bundle, Client(self._admin.transport, Caller(f"{bundle.name}-admission")))
        self.add_webhooks([self.wrap_webhook(webhook) for webhook in webhooks])
        for group in api_groups_of(bundle, Client(self._admin.transport, Caller(f"{bundle.name}-api"))):
            served = self._admin.transport.api_versions()
            if taken := [version for version in group.versions if f"{group.name}/{version}" in served]:
                raise UsageError(f"{bundle.name} cannot serve {group.name}/{taken[0]}, which is served already")
            self.add_api_group([AggregatedVersion(group, each, self.intercept_api_call) for each in group.versions])


class Waiter(ABC):
    """Each of its waits raises the back end's first failure."""

    @property
    @abstractmethod
    def in_real_time(self) -> bool:
        """Whether waiting takes real time, because things happen that kvtest does not schedule."""

    @property
    @abstractmethod
    def patience(self) -> float:
        """How many seconds, on the cluster's clock, a wait lasts by default."""

    @abstractmethod
    def settle(self) -> None: ...

    @abstractmethod
    def wait_until(self, holds: Callable[[], bool], timeout: float, *, sees_state: bool = True) -> bool:
        """Lets the cluster run, asking `holds` often enough to catch short-lived states. False on time-out.

        A wait that hands the test no state, as one for "gone", may leave work undone until `catch_up`.
        """

    @abstractmethod
    def run_for(self, writes: int, seconds: float) -> None:
        """Lets the cluster run until the timeline has that many more entries, and leaves its work unfinished.

        It gives up after `seconds`, or after one second of real time.
        """

    def racing(self) -> AbstractContextManager[None]:
        """The syncs that are due miss what the block writes. In real time, that happens by itself."""
        return nullcontext()

    @abstractmethod
    def busy(self) -> Iterable[str]:
        """One line for each actor's unfinished work."""

    def catch_up(self) -> None:  # noqa: B027
        """Called before the test looks at anything."""

    def come_to_rest(self) -> None:
        self.settle()


class Backend(ABC):
    name: str
    offers: frozenset[str]
    """Which of `needs.NEEDS` it meets."""
    installer: Installer
    supervisor: Supervisor
    programs: Programs
    waiter: Waiter
    endpoint: Endpoint
    fake_server: ApiServer | None = None
    """For what no API offers, such as a pod's log to write to."""

    def __init__(self, transport: Transport, clock: Clock, timeline: Timeline, *, k8s: str, namespace: str, seed: int):
        self.transport = transport
        """Straight to the server, past all faults."""
        self.clock = self.calendar = clock
        """The clock times waits, and the calendar tells the date. They part when a fake goes over to real time."""
        self.timeline = timeline
        self.k8s = k8s
        self.namespace = namespace
        self.seed = seed
        self.admin = self._own_client(Caller("kvtest"))
        """For kvtest's own errands."""
        self.scopes = Scopes()
        self.binaries: Mapping[str, Path] = {}
        """Real programs that the user has named, by the bundle's process that each is to replace."""
        self.replaced = Replaced()
        self.call_faults = CallFaults(self.admin, timeline, self.scopes, self.replaced)
        self.send: Send = Intercepted(transport, self.call_faults.intercept).send
        """To the server, by way of the test's faults."""
        self.replies = Replies(self.admin, timeline)
        self.failures = Failures()
        self.doubts = Doubts(timeline, self.scopes, lambda: self.is_disturbed)
        self.invariants = Invariants(self.admin, self.doubts.warn)
        self._needed: list[str] = []
        self._withdrawn: dict[str, str] = {}

    def fail(self, failure: BaseException) -> None:
        """From any thread: the test's current or next wait raises it, or else its end does."""
        self.failures.add(failure)

    def supervisor_of(self, name: str) -> Supervisor | Programs:
        return self.programs if self.programs.named(name) else self.supervisor

    def need(self, *needs: str) -> None:
        require(needs, self.offers, self.name, self._withdrawn)
        for need in set(needs).difference(self._needed):
            self._needed.append(need)
            self.scopes.at_end(partial(self._needed.remove, need))

    def withdraw(self, need: str, reason: str) -> None:
        """It is offered no more. A test that has asked for it already is skipped now."""
        self.offers -= {need}
        self._withdrawn[need] = reason
        self.need(*self._needed)

    @property
    def loop(self) -> Loop:
        """The deterministic loop, where there is one."""
        self.need("deterministic-loop")
        raise NotImplementedError

    @property
    def is_disturbed(self) -> bool:
        """The loop's chooser injects faults, so events may be lost, and a test's own faults may miss their calls."""
        return "deterministic-loop" in self.offers and self.loop.chooser.disturbs

    @abstractmethod
    def close(self) -> None:
        """Safe to repeat."""

    def _own_client(self, caller: Caller) -> Client:
        return Client(self.transport, caller)
