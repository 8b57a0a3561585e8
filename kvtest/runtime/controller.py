"""The contract between a controller and whatever runs it: threads on a real cluster, or the fake's loop."""

from __future__ import annotations

import inspect
import logging
import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, overload

from kvtest.api.answers import require_plain
from kvtest.api.errors import ApiError
from kvtest.api.objects import AnyObject, Object, declared_kind
from kvtest.api.wire import Caller
from kvtest.runtime.backoff import BackOff
from kvtest.runtime.client import Client
from kvtest.runtime.clock import Clock
from kvtest.runtime.informer import Informer
from kvtest.runtime.recorder import Recorder
from kvtest.runtime.workqueue import WorkQueue

_log = logging.getLogger(__name__)


class Retry(Exception):
    """Raised by a sync that cannot finish yet. Like an `ApiError`, it requeues the key with back-off."""


class Caches:
    """The informers of one process: its controllers share one for each kind and label selector."""

    def __init__(self) -> None:
        self._informers: dict[tuple[type[Object], str], Informer[Any]] = {}

    def informer(self, kind: type[AnyObject], labels: str = "") -> Informer[AnyObject]:
        return self._informers.setdefault((kind, labels), Informer(kind, labels))  # atomic, for threads

    @property
    def informers(self) -> list[Informer[Any]]:
        return list(self._informers.values())


@dataclass(frozen=True)
class Context:
    """All that a controller may know of the world."""

    client: Client
    caches: Caches
    recorder: Recorder
    clock: Clock
    random: random.Random


class Controller(ABC):
    """Declares what it watches in `__init__`, and makes one key's world right in `sync`."""

    back_off: ClassVar[BackOff] = BackOff()
    workers: ClassVar[int] = 3
    """Threads on a real cluster. One key never runs on two of them at once."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if inspect.isfunction(cls.sync):
            require_plain(cls.sync, f"{cls.__name__}.sync")

    def __init__(self, context: Context) -> None:
        self.client = context.client
        self.recorder = context.recorder
        self.clock = context.clock
        self.random = context.random
        self.queue = WorkQueue(context.clock, self.back_off)
        self.watched: list[Informer[Any]] = []
        self._caches = context.caches

    @overload
    def watch(self, kind: type[AnyObject], *, labels: str = "") -> Informer[AnyObject]: ...
    @overload
    def watch(self, kind: str, *, labels: str = "") -> Informer[Any]: ...
    def watch(self, kind: type[Object] | str, *, labels: str = "") -> Informer[Any]:
        """The shared cache of a kind, given as a view or by name. No key is synced until each has been filled."""
        view = self.client.resolve(kind) if isinstance(kind, str) else kind
        declared_kind(view)
        informer = self._caches.informer(view, labels)
        self.watched.append(informer)
        return informer

    def enqueue(self, obj: Object) -> None:
        self.queue.add(obj.key)

    @abstractmethod
    def sync(self, key: str) -> None:
        """Returning is success; `queue.add_after` asks for another look later.

        `ApiError` and `Retry` requeue the key with back-off. Any other exception is a bug, and fails the test.
        """

    def process(self, key: str) -> Exception | None:
        """Syncs a key that was taken from the queue, hands it back, and returns the error that requeued it, if any."""
        try:
            self.sync(key)
        except (ApiError, Retry) as error:
            _log.debug("%s will retry %s: %s", self.client.caller.name, key, error)
            self.queue.add_rate_limited(key)
            return error
        else:
            self.queue.forget(key)
            return None
        finally:
            self.queue.done(key)


@dataclass(frozen=True)
class Actor:
    """A recipe for a controller. Whoever runs it builds it afresh after every crash or restart."""

    name: str
    build: Callable[[Context], Controller]
    process: str = ""
    """Actors of one process share their caches, and crash together. By default each is a process of its own."""
    role: Literal["controller", "control-plane", "node", "neighbour"] = "controller"
    """A `controller` is under test. The others simulate kube-controller-manager, nodes, or someone else's operator."""
    user: str = ""
    """Whom it authenticates as, such as a ServiceAccount. By default an administrator called `name`."""
    component: str = ""
    """What its events give as their source, if not `name`."""
    groups: tuple[str, ...] = ()
    """Groups that `user` also belongs to."""
    housekeeper: bool = False
    """It has work in every new cluster, which the fake may do once for all tests. So it must keep no state and refer to
    no one cluster, and its name must always stand for the same behaviour."""

    @property
    def process_name(self) -> str:
        return self.process or self.name

    def caller(self, name: str = "") -> Caller:
        """Its identity; a process's informers call under the process's `name`."""
        return Caller(name or self.name, self.user, self.groups) if self.user else Caller(name or self.name)
