"""Faults by hand: one line each. Whatever the explorer can do, a test can do here.

A fault on a call that never fired fails the test, since the test then did not show what it claims.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import get_args

from kvtest.api.answers import require_done, require_plain
from kvtest.api.errors import ApiError, UsageError, did_you_mean
from kvtest.api.objects import Kind, KindName, Object
from kvtest.api.spelling import Suggesting
from kvtest.api.wire import Caller, Request, Response, Verb
from kvtest.cluster.backend import Backend
from kvtest.cluster.call_faults import TEST, CallFault, lost_reply, refusal
from kvtest.cluster.objects.seeding import as_manifest
from kvtest.cluster.webhooks import Outage
from kvtest.fakes.apiserver import Commit
from kvtest.fakes.loop.feed import Feed, is_same_resource
from kvtest.runtime.client import Client
from kvtest.runtime.intercept import Interceptor, Send
from kvtest.timeline.call_sites import call_from_the_test


class Faults(Suggesting):
    """A call is named by its verb (or `"write"` for any write) and kind: `"create", "Pod"` or `"update", "Pod/status"`.

    `by` names the caller; the default is anyone but the test itself, which is `"test"`. `skip` lets that many matching
    calls through first.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def fail(
        self, verb: str, kind: KindName, *, code: int = 500, by: str = "", skip: int = 0, times: int | None = 1
    ) -> CallFault:
        """The server refuses the call. `times=None` keeps refusing until the fault is cleared."""
        if code < 400:
            raise UsageError(f"a refusal's code is 400 or more, not {code}; lose_reply lets the write through")
        if times is not None and times < 0:
            raise UsageError(f"times= cannot be {times}; write times=None to keep refusing")
        return self._arm(verb, kind, by, skip, times, f"is refused with {code}", refusal(code))

    def lose_reply(self, verb: str, kind: KindName, *, by: str = "", skip: int = 0) -> CallFault:
        """The write is applied, but answered with an error."""
        return self._arm(verb, kind, by, skip, 1, "is applied, but its reply is lost", lost_reply)

    def crash(self, verb: str, kind: KindName, *, by: str = "", skip: int = 0, after: bool = True) -> CallFault:
        """The caller's process dies just after the call, or just before it, and starts again with no memory."""
        self._backend.need("deterministic-loop")

        def crash(request: Request, send: Send) -> Response:
            try:
                return send(request) if after else Response(0, {})
            finally:
                self._backend.supervisor_of(request.caller.name).restart(request.caller.name)

        return self._arm(verb, kind, by, skip, 1, f"is {'its last' if after else 'cut off'} before a crash", crash)

    def before(
        self, verb: str, kind: KindName, action: Callable[[], object], *, by: str = "", skip: int = 0
    ) -> CallFault:
        """Runs `action` just before the call, to win a race with it. `cluster.settle` lets all other actors run."""
        require_plain(action, "the action")

        def overtake(request: Request, send: Send) -> Response:
            require_done(action(), action)
            return send(request)

        return self._arm(verb, kind, by, skip, 1, "is overtaken", overtake)

    def unreachable(self, webhook: str) -> Outage:
        """The server cannot connect to the admission webhook of that name, or to the converter of that CRD.

        It lasts until the result is cleared, or until the end of the `with` block if this opens one.
        """
        self._backend.need("fake-server")
        return self._backend.call_faults.outages.begin(webhook)

    def lag(self, actor: str, kind: KindName) -> AbstractContextManager[None]:
        """Inside the block, that cache of the actor's gets no events. Afterwards it catches up."""

        @contextmanager
        def lag() -> Iterator[None]:
            chances = self._backend.loop.chances
            with self._held(actor, kind, "falls behind"):
                yield
            if self._backend.loop.chances == chances and not self._backend.waiter.in_real_time:
                advice = "Call cluster.settle() or cluster.wait_for(...) inside the block."
                self._backend.doubts.warn(f"Nothing ran while {actor} lagged, so it read nothing stale. {advice}")

        return self._needing_with(lag())

    def watch_gap(self, actor: str, kind: KindName) -> AbstractContextManager[None]:
        """Inside the block, that cache's events are lost. Afterwards it lists again, with tombstones."""

        @contextmanager
        def gap() -> Iterator[None]:
            with self._held(actor, kind, "loses its watch") as feeds:
                yield
                with self._backend.loop.turn:
                    for feed in feeds():
                        feed.relist()
                        self._backend.loop.delays.gaps += 1

        return self._needing_with(gap())

    def restart(self, actor: str, *, stale: Object | None = None) -> None:
        """The actor's process starts again with no memory.

        With `stale`, its cache of that object's kind starts from the moment at which that version was written.
        """
        actor = self._backend.replaced.process_of(actor)
        if stale and not self._backend.loop.process(actor).may_list_stale(stale.kind):
            raise UsageError(
                f"{actor} cannot restart from an old list of {stale.kind}s: it has not listed them with "
                "resourceVersion=0, and a server answers any other list with the present. Leave out stale=."
            )
        self.note(actor, "restarts" + (f" from an old list of {stale.kind}s" if stale else ""))
        if stale:
            self._backend.invariants.expect_stale_lists()
            self._backend.loop.restart(actor, stale={stale.kind: stale.metadata.resource_version})
        else:
            self._backend.supervisor_of(actor).restart(actor)

    def resync(self, actor: str) -> None:
        """Every cached object is reported as updated to the actor's process. A program is made to list again."""
        actor = self._backend.replaced.process_of(actor)
        self.note(actor, "resyncs")
        self._backend.supervisor_of(actor).resync(actor)

    def stall(self, actor: str, seconds: float | None = None) -> None:
        """The actor syncs nothing until all others have run out of work, or else for that many virtual seconds."""
        loop = self._backend.loop
        self._backend.replaced.need_apart(actor, "stall")
        loop.runner(actor)
        if seconds is not None and seconds < 0:
            raise UsageError(f"an actor cannot stand still for {seconds:g} seconds; pass a positive number, or none")
        self.note(actor, "is slow, and the others run ahead" if seconds is None else f"stands still for {seconds:g} s")
        loop.delays.stall(actor, until=None if seconds is None else loop.clock.now() + seconds)
        self._backend.scopes.at_end(lambda: loop.delays.end_stall(actor))

    def recreate(self, obj: Object) -> None:
        """Deletes the object, and the instant that it has gone creates it again, as it was first created."""
        server, client = self._backend.loop.server, Client(self._backend.transport, Caller(TEST))
        births = (write.object for write in self._backend.timeline.writes if write.old is None)
        successor = as_manifest(next((born for born in births if born.uid == obj.uid), obj))
        predecessors = {obj.uid}

        def create() -> None:
            with suppress(ApiError):  # its creator, too, may be refused this time
                client.create(successor)

        def replace(commit: Commit) -> None:
            if commit.new is None and commit.old and commit.old["metadata"]["uid"] in predecessors:
                predecessors.clear()
                server.after_commit(create)

        self.note(TEST, f"{obj} is deleted and created again")
        server.observers.append(replace)
        self._backend.scopes.at_end(predecessors.clear)
        never_went = f"{obj} was never created again, since it never went. Wait for it: cluster.wait_for(obj, 'gone')."
        self._backend.doubts.at_end(lambda: never_went if predecessors else "")
        client.delete(obj)

    def note(self, actor: str, text: str) -> None:
        """Puts a fault on the timeline."""
        self._backend.timeline.note(actor, "fault", text)

    def _needing_with(self, fault: AbstractContextManager[object]) -> AbstractContextManager[None]:
        call = call_from_the_test()
        unused = (
            f"{call} did nothing, since it lasts only for a block. Write: with cluster.faults.{call.function}(...):"
        )
        self._backend.doubts.at_end(lambda: unused)

        @contextmanager
        def block() -> Iterator[None]:
            nonlocal unused
            unused = ""
            with fault:
                yield

        return block()

    def _arm(
        self, verb: str, kind: KindName, by: str, skip: int, times: int | None, story: str, effect: Interceptor
    ) -> CallFault:
        self._backend.need("own-controllers")
        if not (programs := self._backend.programs.named(by)):
            self._backend.supervisor.take_control_of(by)
        elif programs[0].is_command or verb == "watch":  # such calls go straight to a real server
            self._backend.need("fake-server")
        verbs = (*get_args(Verb), "write")
        if verb not in verbs:
            raise UsageError(f"{verb!r} is not a verb.{did_you_mean(verb, verbs)}")
        subresource = None
        if isinstance(kind, str) and "/" in kind:
            kind, _, subresource = kind.partition("/")
        fault = CallFault(verb, self._kind(kind), subresource, by, skip, times, story, effect)
        self._backend.call_faults.arm(fault)
        return fault

    @contextmanager
    def _held(self, actor: str, kind: KindName, story: str) -> Iterator[Callable[[], list[Feed]]]:
        """Gives a way to ask which feeds are held by now."""
        loop, wanted = self._backend.loop, self._kind(kind)
        process = loop.process(actor := self._backend.replaced.process_of(actor))

        def require_watched() -> None:
            if not any(is_same_resource(watched, wanted) for watched in list(process.kinds_watched)):
                kinds = ", ".join(watched.name for watched in list(process.kinds_watched)) or "nothing"
                raise UsageError(f"{actor} has no {wanted.name} cache. It watches: {kinds}.")

        if not process.opens_watches_at_will:
            require_watched()
        self.note(actor, f"its {wanted.name} cache {story}")
        with loop.delays.freeze(process.name, wanted):
            yield lambda: [feed for feed in process.feeds if process.alive and is_same_resource(feed.kind, wanted)]
        require_watched()

    def _kind(self, kind: KindName) -> Kind:
        return (self._backend.admin.resolve(kind) if isinstance(kind, str) else kind).KIND
