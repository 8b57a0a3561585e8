"""What `cluster.start` can start, and what has been started."""

from __future__ import annotations

import inspect
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from kvtest.api.errors import UsageError, did_you_mean
from kvtest.cluster.backend import Backend
from kvtest.cluster.bundle import Bundle, find_bundle, with_requirements
from kvtest.cluster.invariants import Invariant
from kvtest.runtime.controller import Actor, Controller

if TYPE_CHECKING:
    from kvtest.cluster.cluster import Cluster


class Started:
    def __init__(self, cluster: Cluster, backend: Backend) -> None:
        self.bundles: dict[str, Bundle] = {}
        self._cluster = cluster
        self._backend = backend
        # A real server's writes cannot be checked at the instant at which they happen.
        self._invariants: list[Invariant] | None = [] if "fake-server" in backend.offers else None

    def start(self, what: object, without: Collection[str], options: dict[str, Any]) -> Any:
        if isinstance(what, str):
            what = find_bundle(what)
        if isinstance(what, type) and issubclass(what, Bundle):
            return self._start_bundles(what, [without] if isinstance(without, str) else without, options)
        if isinstance(what, type) and issubclass(what, Controller):
            what = _actor_for(what, **options)
        if not isinstance(what, Actor):
            raise UsageError(f"cannot start {what!r}: pass a bundle or its name, a Controller class or an Actor")
        self._backend.run([what])
        return what

    def drop_invariants(self) -> None:
        """The bundles' invariants speak of a whole cluster whose objects came about honestly."""
        self._backend.invariants.remove(self._invariants or [])
        self._invariants = None

    def _start_bundles(self, wanted: type[Bundle], without: Collection[str], options: dict[str, Any]) -> Bundle:
        if wanted.name in self.bundles:
            if without or options:
                raise UsageError(f"the {wanted.name} bundle is running already, so it can take no more options")
            return self.bundles[wanted.name]
        bundles = self._build(wanted, options)
        actors = {bundle.name: bundle.actors() for bundle in bundles}
        known = [actor.name for group in actors.values() for actor in group]
        if unknown := next((name for name in without if name not in known), None):
            hint = did_you_mean(unknown, known) or f" There are: {', '.join(known)}."
            raise UsageError(f"there is no actor {unknown!r} to leave out.{hint}")
        if without:
            self.drop_invariants()
        for bundle in bundles:
            self.bundles[bundle.name] = bundle
            self._backend.install(bundle, [actor for actor in actors[bundle.name] if actor.name not in without])
            if self._invariants is not None:
                self._invariants += (invariants := bundle.invariants())
                self._backend.invariants.add(invariants)
        return bundles[-1]

    def _build(self, wanted: type[Bundle], options: dict[str, Any]) -> list[Bundle]:
        """The bundle after those that it needs and that are not running. Each takes the options that it knows."""
        accepted = {kind: _options_of(kind) for kind in with_requirements(wanted) if kind.name not in self.bundles}
        known = [name for names in accepted.values() for name in names]
        if unknown := next((name for name in options if name not in known), None):
            hint = did_you_mean(unknown, [*known, "without"]) or f" It has: {', '.join(known) or 'none'}."
            raise UsageError(f"the {wanted.name} bundle has no option {unknown!r}.{hint}")
        return [
            kind(self._cluster, **{name: options[name] for name in names if name in options})
            for kind, names in accepted.items()
        ]


def _options_of(bundle: type[Bundle]) -> list[str]:
    return list(inspect.signature(bundle).parameters)[1:]


def _actor_for(controller: type[Controller], *, name: str = "", **settings: Any) -> Actor:
    name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", controller.__name__).lower()
    return Actor(name, lambda context: controller(context, **settings))
