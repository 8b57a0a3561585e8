"""Turns the arguments of a test's wait into a goal, and runs the cluster until that is reached."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from kvtest.api.errors import UsageError, WaitTimeout
from kvtest.api.objects import Object
from kvtest.cluster.backend import Backend
from kvtest.cluster.objects.naming import Naming
from kvtest.cluster.starting.started import Started
from kvtest.cluster.waiting import goals
from kvtest.cluster.waiting.probing import Probing
from kvtest.runtime.client import Client
from kvtest.schema.checked_views import Schemas
from kvtest.schema.partials import loose_matches

T = TypeVar("T")


class Waits:
    def __init__(self, backend: Backend, client: Client, started: Started, naming: Naming, schemas: Schemas) -> None:
        self._backend = backend
        self._client = client
        self._waiter = backend.waiter
        self._doubts = backend.doubts
        self._started = started
        self._naming = naming
        self._schemas = schemas
        self._probings: list[Probing] = []

    def for_object(self, obj: object, rest: Sequence[Any], phase: str | None, condition: str | None) -> goals.Wait[Any]:
        """`rest` is the other positional arguments: a name if `obj` is a kind, and then what to wait for."""
        name, *wanted = rest if isinstance(obj, str | type) else ("", *rest)
        if not isinstance(name, str | None):
            raise UsageError('after a kind, the name comes second: wait_for("Pod", "web", predicate)')
        if len(wanted) > 1:
            raise UsageError('a wait takes one goal: wait_for(pod, predicate) or wait_for("Pod", "web", predicate)')
        until: Any = wanted[0] if wanted else None
        target = self._naming.target(obj, name or "", "")
        goal = goals.goal(target, until, phase, condition, self._doubts.warn)
        view, key = self._naming.view_class(target), target.key

        def find() -> Object | None:
            found = self._backend.admin.find(view, key)
            return None if found is None else self._schemas.checked(found)

        def doubts(reached: Object | None) -> Iterable[str]:
            if reached and goal.partial is not None:
                schema = self._schemas.of(reached.api_version, reached.kind, afresh=True)
                return loose_matches(goal.partial, reached.raw, schema)
            sees_every_write = "fake-server" in self._backend.offers
            return goals.if_it_never_existed(target, self._backend.timeline) if gone and sees_every_write else ()

        gone = until == "gone"
        wait = goals.excusing_misses(goals.for_object(target, goal, find, gone=gone), self._doubts.conditions)
        return goals.doubting(wait, doubts, self._doubts.warn)

    def until(self, probe: Callable[[], T], timeout: float | None) -> T:
        __tracebackhide__ = True
        with self._for_probe(probe) as wait:
            return self.run(wait, timeout)

    async def until_async(self, probe: Callable[[], T], timeout: float | None) -> T:
        __tracebackhide__ = True
        with self._for_probe(probe) as wait:
            return await self.run_async(wait, timeout)

    def listed(self, kind: type[Object], namespace: str, labels: str, fields: str) -> list[Object]:
        """Copies for the test, which within a probe are mostly those of its last call."""
        for probing in reversed(self._probings):
            if probing.is_asking:
                return probing.listed(kind, namespace, labels, fields)
        return [self._schemas.editable(obj) for obj in self._client.list(kind, namespace, labels=labels, fields=fields)]

    def run(self, wait: goals.Wait[T], timeout: float | None) -> T:
        __tracebackhide__ = True
        if not self._waiter.wait_until(wait.holds, self._seconds(timeout), sees_state=not wait.gone):
            self._give_up(wait, timeout)
        return wait.outcome()

    async def run_async(self, wait: goals.Wait[T], timeout: float | None) -> T:
        __tracebackhide__ = True
        from kvtest.cluster.waiting import asynchronous

        if not await asynchronous.wait_until(self._backend, wait.holds, timeout):
            self._give_up(wait, timeout)
        return wait.outcome()

    @contextmanager
    def _for_probe(self, probe: Callable[[], T]) -> Iterator[goals.Wait[T]]:
        __tracebackhide__ = True
        wait = goals.excusing_misses(goals.for_probe(probe, self._doubts.warn), self._doubts.conditions)
        if self._waiter.in_real_time:
            yield wait
            return
        probing = Probing(self._backend, self._client, self._schemas.editable, wait.holds)
        self._probings.append(probing)
        try:
            yield replace(wait, holds=probing.holds, held_unseen=probing.held_unseen)
        finally:
            self._probings.remove(probing)
            probing.close()

    def _give_up(self, wait: goals.Wait[Any], timeout: float | None) -> None:
        __tracebackhide__ = True
        timed_out = self._timed_out(wait, timeout)
        if not wait.held_unseen():
            raise timed_out
        self._doubts.warn(
            f"The wait for {wait.what} ended late: it held only for a moment, among too many objects to look at after "
            "every change. The cluster has run on since, for the whole timeout. List fewer, by labels= or fields=."
        )

    def _seconds(self, timeout: float | None) -> float:
        return self._waiter.patience if timeout is None else timeout

    def _timed_out(self, wait: goals.Wait[Any], timeout: float | None) -> WaitTimeout:
        virtual = not self._waiter.in_real_time
        busy = [*self._waiter.busy(), *self._started.last_words()]
        timed_out = goals.timed_out(wait.what, self._seconds(timeout), virtual, wait.last_seen(), busy)
        if virtual and not self._backend.loop.runners:
            timed_out.add_note("Nothing has been started. Pods, for one, run only after cluster.start('kubernetes').")
        return timed_out
