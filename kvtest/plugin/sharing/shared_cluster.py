"""A cluster that outlives its tests.

- Objects, CRDs, bundles and the clock are shared, and nothing resets them.
- Faults, fates, pauses, invariants, operators and frozen time end with the test or fixture that set them up.
- A test answers only for its own faults and fates. Those of a wider fixture need never strike, since whether they do
  depends on which tests were selected.
- One test's failure or warning neither fails the next nor hides the same from it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from kvtest.cluster.cluster import Cluster
from kvtest.cluster.harness import Harness
from kvtest.cluster.scopes import Scope
from kvtest.timeline.recording import allow_repeats


class SharedCluster:
    def __init__(self, harness: Harness) -> None:
        self.harness = harness
        self.cluster = Cluster(harness)
        self._backend = harness.backend
        self._is_closed = False

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        """What is set up in the block belongs to that scope."""
        harness, scopes = self.harness, self._backend.scopes
        outer = scopes.current, harness.running
        scopes.current, harness.running = scope, scope.ending
        try:
            yield
        finally:
            scopes.current, harness.running = outer

    def end(self, scope: Scope) -> None:
        """A fixture may outlast a cluster that it never used."""
        if not self._is_closed:
            scope.ending.close()

    @contextmanager
    def for_one_test(self) -> Iterator[None]:
        __tracebackhide__ = True
        backend, scope = self._backend, Scope()
        allow_repeats(backend.timeline)
        backend.doubts.conditions.clear()
        with ExitStack() as leaving:
            leaving.callback(self._forget_trouble)
            leaving.enter_context(self.inside(scope))
            leaving.enter_context(scope.ending)
            yield

    def close(self) -> None:
        """Raises what has gone wrong since the last test."""
        __tracebackhide__ = True
        self._is_closed = True
        with ExitStack() as closing:
            closing.callback(self._backend.timeline.warner.raise_held)
            closing.callback(self.cluster.close)
            self.harness.stop_running()
            self._backend.failures.raise_first()

    def _forget_trouble(self) -> None:
        """A test that passed has raised it all. What a failed one leaves is mostly the consequence of its failure."""
        backend = self._backend
        backend.replies.flush()
        backend.timeline.warner.drop_held()
        backend.invariants.forget_raised()
        backend.failures.clear()
