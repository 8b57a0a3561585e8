"""One row of a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from kvtest.api.answers import require_plain
from kvtest.api.errors import UsageError
from kvtest.api.objects import KindName, Object
from kvtest.api.syntax.times import format_time
from kvtest.api.wire import Request
from kvtest.clients.models import as_view
from kvtest.cluster.cluster import Cluster
from kvtest.cluster.faults import Faults
from kvtest.fakes.loop.clock import START
from kvtest.tables.writes import ExpectedRead, ExpectedWrite

NOW = format_time(START)
"""The time on the controller's clock in every row."""

Fault: TypeAlias = Callable[[Faults], object]
Change: TypeAlias = Object | ExpectedWrite | Callable[[Cluster], object]


@dataclass(frozen=True)
class Outcome:
    """What a row's `check` is given."""

    cluster: Cluster
    controller: Any
    key: str
    requests: list[Request]
    """The writes, as they were sent."""
    reads: list[Request] = field(default_factory=list)
    """The gets and lists that went to the server, past the caches."""


class ExpectedEvent(NamedTuple):
    what: str
    on: Object | None = None
    message: str = ""


class CacheChange(NamedTuple):
    obj: Object
    how: Literal["changed", "deleted", "missed"]


@dataclass(frozen=True)
class Case:
    """Objects refer to each other by made-up UIDs (`make.uid()`), which are translated to the server's everywhere.

    A `creationTimestamp` (see `ago`) is kept in the cache's copy only, since no server lets one be forged.
    """

    name: str
    _: KW_ONLY
    given: Sequence[Object] = ()
    """Both in the server and in the caches."""
    cached: Sequence[Object] = ()
    """In the caches only: objects that have gone, or stale versions of those in `live`."""
    live: Sequence[Object] = ()
    """In the server only."""
    sync: Object | str | None = None
    """The key to sync, or its object, which need not exist. By default the first object of the row."""
    when: CacheChange | None = None
    """Delivers `added`, `updated` or `deleted` to the handlers instead of syncing."""
    faults: Sequence[Fault] = ()
    """Calls that `fail` or `lose_reply`. Each must fire; a call that is failed so is not listed in `writes`."""
    before: Callable[[Any, str], object] | None = None
    """Gets the controller and the key, to set up what the controller remembers."""

    writes: Sequence[ExpectedWrite] = ()
    any_order: bool = False
    events: Sequence[str | ExpectedEvent] = ()
    """`"Warning FailedCreate"`, or `event(...)` to name the object or part of the message. In any order."""
    requeue: float | None = None
    """After how many seconds the key, or those in `queues`, come round. The back-off after an error is not listed.

    `ANY` leaves it open, as it does `queues` and `events`.
    """
    queues: Sequence[Object | str] | None = None
    """The keys that end up queued, where that is not just the synced one."""
    error: bool | str | type[Exception] = False
    """The sync ends in an API error or a `Retry`: any, one of this class, or one that says this."""
    check: Callable[[Outcome], object] | None = None
    """Further assertions."""
    needs: Sequence[str] = ()
    reads: Sequence[ExpectedRead] | None = None
    """Each `read` that goes to the server, in any order. By default they are not checked."""
    ignore: Sequence[str] = ()
    """Fields that the writes may or may not change, such as `"status.message"`."""
    then: Sequence[Step] = ()
    """Further syncs by the same controller."""

    def __post_init__(self) -> None:
        self._take_views()
        if isinstance(self.ignore, str):
            raise UsageError(f"ignore= is a list of fields: write ignore=[{self.ignore!r}]")
        if not isinstance(self.then, Sequence) or not all(isinstance(step, Step) for step in self.then):
            raise UsageError('then= is a list of Steps: write then=[Step("what happens next", writes=[...])]')
        for role, function in {"before": self.before, "check": self.check}.items():
            if function is not None:
                require_plain(function, f"a row's {role}=")

    def _take_views(self) -> None:
        """A dict that the row names twice becomes one view, since `when` goes by which very object it is."""
        views: dict[int, Object] = {}

        def view(obj: object, name: str) -> Object:
            return views.setdefault(id(obj), as_view(obj, f"{name}="))

        fields: dict[str, object] = {}
        for name in ("given", "cached", "live"):
            if isinstance(objects := getattr(self, name), str | dict | Object):
                raise UsageError(f"{name}= is a list of objects: write {name}=[...]")
            fields[name] = [view(obj, name) for obj in objects]
        if isinstance(self.sync, dict):
            fields["sync"] = view(self.sync, "sync")
        if self.when:
            fields["when"] = self.when._replace(obj=view(self.when.obj, "when"))
        if isinstance(self.queues, Sequence):
            fields["queues"] = [key if isinstance(key, str) else view(key, "queues") for key in self.queues]
        vars(self).update(fields)


@dataclass(frozen=True, kw_only=True)
class Step(Case):
    """A later sync, of the same key unless `sync` names another. It starts with an empty queue, and is as strict."""

    change: Sequence[Change] = ()
    """Made in the server first: a new object, `patch`, `status`, `delete`, or a function of the cluster."""
    after: float = 0
    """How many seconds pass first, on the controller's clock."""
    stale: bool = False
    """The caches stay as they are. Otherwise they catch up with the server, and their handlers hear of it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.given or self.cached or self.live or self.then or self.needs:
            raise UsageError("given=, cached=, live=, then= and needs= belong to the row. Write change= in a step")
        if not isinstance(self.change, Sequence):
            raise UsageError("change= is a list: write change=[...]")
        if not isinstance(self.after, int | float) or not self.after >= 0:
            raise UsageError(f"after= is a number of seconds, so it cannot be {self.after!r}")


def ago(seconds: float) -> str:
    """The timestamp that long before `NOW`."""
    return format_time(START - seconds)


def event(what: str, *, on: Object | None = None, message: str = "") -> ExpectedEvent:
    return ExpectedEvent(what, None if on is None else as_view(on, "on="), message)


def fail(verb: str, kind: KindName, *, code: int = 500, skip: int = 0, times: int | None = 1) -> Fault:
    return lambda faults: faults.fail(verb, kind, code=code, skip=skip, times=times)


def lose_reply(verb: str, kind: KindName, *, skip: int = 0) -> Fault:
    return lambda faults: faults.lose_reply(verb, kind, skip=skip)


def added(obj: Object) -> CacheChange:
    return CacheChange(obj, "changed")


def updated(obj: Object) -> CacheChange:
    """A new version of an object in the row. Passing the very same version makes a resync."""
    return CacheChange(obj, "changed")


def deleted(obj: Object, *, tombstone: bool = False) -> CacheChange:
    return CacheChange(obj, "missed" if tombstone else "deleted")
