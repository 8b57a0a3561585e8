"""kvtest's own side of one cluster: what the plugin, the explorer and the CLI hold while a test holds the `Cluster`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

from kvtest.api.errors import UsageError
from kvtest.api.masking import safe
from kvtest.api.wire import Caller
from kvtest.clients.redirection import Redirection
from kvtest.cluster.actions.draw import Action, Draw
from kvtest.cluster.api_groups import record_call
from kvtest.cluster.applying.applier import Applier
from kvtest.cluster.backend import Backend
from kvtest.cluster.call_faults import TEST
from kvtest.cluster.collecting import collecting_seldom
from kvtest.cluster.doubts.webhooks import doubted
from kvtest.cluster.replies.refusals import dropped_fields
from kvtest.cluster.starting.started import Started
from kvtest.runtime.client import Client
from kvtest.runtime.intercept import Intercepted
from kvtest.timeline.recording import Timeline


class Harness:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.client = Client(Intercepted(backend.transport, backend.call_faults.intercept), Caller(TEST))
        backend.installer.wrap_webhook = lambda webhook: doubted(webhook, backend.doubts, backend.admin)
        backend.installer.intercept_api_call = lambda request, send: record_call(backend.timeline, request, send)
        self.started = Started(backend)
        self.applier = Applier(backend, self.client)
        backend.replies.schema_of = self.applier.schema_of
        self.redirection = Redirection(backend.endpoint)
        self.cleanup = ExitStack()
        self.cleanup.enter_context(collecting_seldom())
        self.cleanup.enter_context(backend.timeline.secrets.hidden_everywhere())
        self.cleanup.callback(self.redirection.release)
        self.cleanup.callback(backend.close)
        self.running = self.cleanup.enter_context(ExitStack())
        """What `stop_running` ends."""
        self.running.callback(self.started.stop_programs)
        self.draw = Draw(backend.seed)
        """The explorer puts in its own."""
        self._paused: set[str] = set()

    def draw_actions(self, actions: Sequence[Action], count: int) -> None:
        """On a shared cluster, each test's draw begins afresh."""
        __tracebackhide__ = True
        self.backend.scopes.at_end(lambda: setattr(self, "draw", Draw(self.backend.seed)))
        self.draw.run(self.backend, actions, count)

    def set_paused(self, actor: str, paused: bool) -> None:
        """For as long as the current scope lasts."""
        self.backend.replaced.need_apart(actor, "pause")
        was_paused = actor in self._paused

        def restore() -> None:
            if (actor in self._paused) != was_paused:
                with suppress(UsageError):  # it has been stopped meanwhile
                    self._set_paused(actor, was_paused)

        self._set_paused(actor, paused)
        self.backend.scopes.at_end(restore)

    def verify(self) -> None:
        """Raises whatever should fail a test whose body has passed."""
        __tracebackhide__ = True
        backend = self.backend
        backend.failures.raise_first()
        backend.invariants.verify_none_swallowed()
        if backend.invariants.declared_at_rest:
            backend.programs.settle()
            backend.waiter.come_to_rest()
        for invariant in backend.invariants.declared_at_rest:
            backend.invariants.verify(invariant)
        if not (backend.is_disturbed or self.draw.calls):  # or else a fault may rightly miss its call
            self._verify_faults_fired()
        backend.doubts.review()
        backend.replies.flush()
        backend.timeline.warner.raise_held()

    def evidence(self, timeline: Timeline | None = None) -> Iterator[tuple[str, str]]:
        """Titles and texts that belong with a failure, besides the timeline or the part of it that is given."""
        self.backend.replies.flush()
        yield from ((title, safe(text)) for title, text in self.started.evidence())
        if self.draw.taken:
            yield "drawn actions", self.draw.listing(self.backend.timeline)
        if dropped := list(dropped_fields((timeline or self.backend.timeline).writes, self.applier.schema_of)):
            yield "fields that the server dropped", "\n".join(dropped)

    def stop_running(self) -> None:
        """Ends the test's operators and its frozen time, which may rely on fixtures, but leaves the server up."""
        with self.running:
            self.started.pause_operators()

    def close(self) -> None:
        """Safe to repeat."""
        self.cleanup.close()
        self.redirection.release()

    def _set_paused(self, actor: str, paused: bool) -> None:
        self._paused.discard(actor)
        for name in self.started.actors_called(actor):
            self.backend.supervisor_of(name).set_paused(name, paused)
        if paused:
            self._paused.add(actor)

    def _verify_faults_fired(self) -> None:
        __tracebackhide__ = True
        try:
            self.backend.call_faults.verify_fired()
        except AssertionError:
            if self.backend.programs.has_had_any:
                self.backend.need("fake-server")  # on a real one, no fault sees a program's calls
            raise
