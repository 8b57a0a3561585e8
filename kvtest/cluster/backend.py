"""All that differs between a fake cluster and a real one. One `Backend` serves one test."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kvtest.api.admission import Webhook
from kvtest.api.frozen import Json
from kvtest.api.wire import Caller
from kvtest.bundles.base import Bundle
from kvtest.cluster.faults import Faults
from kvtest.cluster.invariants import Invariants
from kvtest.cluster.needs import require
from kvtest.cluster.seeding import Seeder
from kvtest.runtime.client import Client, Transport
from kvtest.runtime.clock import Clock
from kvtest.runtime.controller import Actor
from kvtest.runtime.intercept import Send
from kvtest.timeline.recording import Timeline

if TYPE_CHECKING:
    from kvtest.fakes.loop.scheduler import Loop


class Backend(ABC):
    name: str
    offers: frozenset[str]
    """Which of `needs.NEEDS` it meets."""
    patience: float
    """How many seconds, on its own clock, a wait lasts by default."""
    disturbed = False
    """The explorer is injecting faults, so events may be lost, and a test's own faults may miss their calls."""
    is_behind = False
    """The test has gone on from `wait_until_gone`, and `catch_up` has not been called since."""
    socketless_address = ""
    """What the official client takes for the server's URL, if it can reach it with no socket."""

    def __init__(self, transport: Transport, clock: Clock, timeline: Timeline, *, k8s: str, namespace: str, seed: int):
        self.transport = transport
        """Straight to the server, past all faults."""
        self.clock = clock
        self.timeline = timeline
        self.k8s = k8s
        self.namespace = namespace
        self.seed = seed
        self.admin = Client(transport, Caller("kvtest"))
        """For kvtest's own errands."""
        self.faults = Faults(self)
        self.invariants = Invariants(self.admin)

    def need(self, *needs: str) -> None:
        require(needs, self.offers, self.name)

    def furnish(self, bundle: Bundle, actors: Sequence[Actor]) -> None:  # noqa: B027
        """A chance to put in the CRDs and objects of each bundle of one `start`, before any of them is installed."""

    def install(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        self.install_crds(bundle.crds())
        self._add_webhooks_of(bundle)
        Seeder(self.transport, self.namespace).seed_missing(bundle.objects())
        self.run(actors)

    def _add_webhooks_of(self, bundle: Bundle) -> None:
        self.add_webhooks(bundle.webhooks(Client(self.transport, Caller(f"{bundle.name}-admission"))))

    @property
    def in_real_time(self) -> bool:
        """Whether waiting takes real time, because things happen that kvtest does not schedule."""
        return "virtual-clock" not in self.offers

    def pool_for(self, url: str) -> Any:
        """A connection pool with no socket, if that is how the official client should reach this URL."""
        return None

    def take_control_of(self, actor: str) -> None:  # noqa: B027
        """The test is about to disturb that actor, so no real program may go on doing its job."""

    def resync(self, actor: str) -> None:
        for feed in self.loop.process(actor).feeds:
            feed.informer.resync()

    def verify(self) -> None:
        """Raises whatever should fail a test whose body has passed."""
        __tracebackhide__ = True
        if self.invariants.declared_at_rest:
            self.come_to_rest()
        for invariant in self.invariants.declared_at_rest:
            self.invariants.verify(invariant)
        self.faults.verify_fired()

    def wait_until_gone(self, holds: Callable[[], bool], timeout: float) -> bool:
        """A wait that hands the test no state, so that the explorer's delays may outlast it until `catch_up`."""
        __tracebackhide__ = True
        return self.wait_until(holds, timeout)

    def catch_up(self) -> None:  # noqa: B027
        """Called before the test looks at anything."""

    def come_to_rest(self) -> None:
        self.settle()

    @property
    def loop(self) -> Loop:
        """The deterministic loop, where there is one."""
        self.need("deterministic-loop")
        raise NotImplementedError

    @abstractmethod
    def install_crds(self, crds: Sequence[Json]) -> None:
        """Returns once they are served. A CRD whose name is taken is left as it is."""

    @abstractmethod
    def add_webhooks(self, webhooks: Sequence[Webhook]) -> None:
        """They apply to everyone but `seeding.SEEDER`."""

    @abstractmethod
    def run(self, actors: Sequence[Actor]) -> None:
        """Their calls pass `faults.intercept`."""

    @abstractmethod
    def stop(self, name: str) -> Sequence[Actor]:
        """Ends a process, named by itself or by one of its actors, and returns its actors."""

    @abstractmethod
    def set_paused(self, actor: str, paused: bool) -> None: ...

    @abstractmethod
    def settle(self) -> None: ...

    @abstractmethod
    def wait_until(self, holds: Callable[[], bool], timeout: float) -> bool:
        """Lets the cluster run, asking `holds` often enough to catch short-lived states. False on time-out."""

    @abstractmethod
    def busy(self) -> Iterable[str]:
        """One line for each actor's unfinished work."""

    @abstractmethod
    def api_client(self) -> Any: ...

    @abstractmethod
    def api_client_as(self, caller: Caller, send: Send) -> Any:
        """An official client whose calls are that caller's, and go through `send`."""

    @abstractmethod
    def is_address(self, url: str) -> bool:
        """Whether the URL leads to this cluster."""

    @abstractmethod
    def kubeconfig(self) -> Path: ...

    @abstractmethod
    def kubeconfig_as(self, caller: Caller) -> Path:
        """For an administrator, or for the ServiceAccount that is the caller's `user`."""

    @abstractmethod
    def fail(self, failure: BaseException) -> None:
        """From any thread: the test's current or next wait raises it, or else `verify` does."""

    @abstractmethod
    def close(self) -> None:
        """Safe to repeat."""
