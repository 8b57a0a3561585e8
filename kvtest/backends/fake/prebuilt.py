"""Set-up that is done once in a process, for every untouched fake cluster that asks for the same.

- It is done by ordinary calls on a server of its own, so everything is validated, defaulted and owned as usual.
- It draws nothing from a cluster's random source: a run is the same whether it was the first to ask or not.
- A `Prebuilt` never changes, and only the latest few that follow from each are kept.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random

from kvtest.api.core import CustomResourceDefinition
from kvtest.api.errors import AlreadyExists
from kvtest.api.frozen import Json, freeze
from kvtest.api.objects import Object
from kvtest.api.wire import Caller
from kvtest.cluster.objects.seeding import Seeder
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.loop.clock import VirtualClock
from kvtest.fakes.loop.controllers import start_controllers
from kvtest.fakes.loop.scheduler import Loop
from kvtest.fakes.transports.in_process import InProcess
from kvtest.runtime.client import Client
from kvtest.runtime.controller import Actor

NAMESPACE = "default"

_KEPT = 16


class Prebuilt:
    def __init__(self, server: ApiServer, housekeepers: Sequence[Actor] = ()) -> None:
        self.server = server
        self._housekeepers = housekeepers
        self._followers: deque[tuple[object, Prebuilt]] = deque(maxlen=_KEPT)

    def plus(self, crds: Sequence[Json], objects: Sequence[Object], actors: Sequence[Actor]) -> Prebuilt:
        """With those CRDs and objects too, and with nothing left to do for the housekeepers among `actors`."""
        hired = [actor for actor in actors if actor.housekeeper and actor.role != "controller"]
        recipe = [list(crds), [obj.raw for obj in objects], [actor.name for actor in hired]]
        for known, follower in tuple(self._followers):
            if known == recipe:
                return follower
        follower = self._build(crds, objects, [*self._housekeepers, *hired])
        self._followers.append((freeze(recipe), follower))
        return follower

    def _build(self, crds: Sequence[Json], objects: Sequence[Object], housekeepers: Sequence[Actor]) -> Prebuilt:
        clock, dice = VirtualClock(self.server.now), Random(f"set-up after {self.server.revision}")
        server = ApiServer(self.server.catalog.k8s, now=clock.now, random=dice, like=self.server)
        transport = InProcess(server)
        create_missing(Client(transport, Caller("kvtest")), crds)
        Seeder(transport, NAMESPACE).seed_missing(objects)
        # What a housekeeper fails at is left for the cluster's own, which shows it in the timeline.
        loop = Loop(server, clock, seed=0, faults=lambda request, send: send(request), on_error=lambda *_: None)
        start_controllers(loop, housekeepers)
        loop.settle()
        return Prebuilt(server, housekeepers)


@lru_cache(maxsize=_KEPT)
def bare(k8s: str, time: float) -> Prebuilt:
    return Prebuilt(ApiServer(k8s, now=lambda: time, random=Random(0)))


def create_missing(client: Client, crds: Sequence[Json]) -> None:
    for crd in crds:
        with suppress(AlreadyExists):
            client.create(CustomResourceDefinition(crd))
