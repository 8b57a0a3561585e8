"""The `apiserver` back end: a test has a real API server to itself."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from kvtest.api.admission import Webhook
from kvtest.api.core import CustomResourceDefinition
from kvtest.api.errors import AlreadyExists
from kvtest.api.frozen import Json
from kvtest.api.wire import Request, Response
from kvtest.backends.apiserver.binaries import Binaries, find
from kvtest.backends.apiserver.server import Server
from kvtest.backends.provider import Provider, Settings
from kvtest.backends.real.backend import RealBackend
from kvtest.backends.real.crds import changes_a_crd
from kvtest.bundles.base import Bundle, bundle_names, find_bundle
from kvtest.cluster.backend import Backend
from kvtest.cluster.faults import TEST
from kvtest.cluster.needs import require
from kvtest.runtime.controller import Actor
from kvtest.runtime.intercept import Send

_MOST_SERVERS = 2


class ApiServerProvider(Provider):
    """Keeps a server for each of the latest versions that its tests have asked for."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._binaries: dict[str, Binaries] = {}
        self._servers: dict[str, Server] = {}

    def prepare(self) -> None:
        self.join()

    def join(self) -> None:
        """Looks for the binaries before a test can change the environment that leads to them."""
        for k8s in self.settings.versions:
            self.binaries(k8s)

    def binaries(self, k8s: str) -> Binaries:
        if k8s not in self._binaries:
            self._binaries[k8s] = find(k8s, self.settings.assets)
        return self._binaries[k8s]

    def open(self, k8s: str, needs: Collection[str] = ()) -> Backend:
        require(needs, ApiServerBackend.offers, ApiServerBackend.name)
        if k8s in self._servers and not self._servers[k8s].plane.alive:
            self._servers.pop(k8s).close()
        if k8s not in self._servers:
            if len(self._servers) == _MOST_SERVERS:
                self._servers.pop(next(iter(self._servers))).close()
            bundled = [crd for name in bundle_names() for crd in find_bundle(name).crds()]
            self._servers[k8s] = Server(self.binaries(k8s), [*bundled, *self.settings.crds])
        backend = ApiServerBackend(self._servers[k8s], seed=self.settings.seed)
        backend.install_crds(self.settings.crds)
        return backend

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()


class ApiServerBackend(RealBackend):
    name = "apiserver"
    offers = frozenset({"own-controllers", "simulated-nodes", "whole-cluster"})
    patience = 60.0

    def __init__(self, server: Server, *, seed: int = 0) -> None:
        plane = server.plane
        super().__init__(plane.http, k8s=plane.binaries.k8s, namespace=server.reset(), seed=seed)
        self.server = server
        self._unclaimed_crds = set(server.standing)
        """The standing CRDs that the test has not asked for, and that it may therefore define as it likes."""
        self._replaced: list[Actor] = []
        """The simulations that the real kube-controller-manager stands in for."""
        self._simulating = not plane.binaries.has_controller_manager
        self._cleanup.callback(server.release)

    def install(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        if len(_of_control_plane(actors)) < len(_of_control_plane(bundle.actors())):
            self._simulate_control_plane()
        super().install(bundle, actors)

    def install_crds(self, crds: Sequence[Json]) -> None:
        for crd in crds:
            name = crd["metadata"]["name"]
            if name in self._unclaimed_crds and self._stands_in_for(crd):
                self._unclaimed_crds.remove(name)
            else:
                with suppress(AlreadyExists):
                    self.admin.create(CustomResourceDefinition(crd))

    def add_webhooks(self, webhooks: Sequence[Webhook]) -> None:
        self.server.add_webhooks(webhooks, self.bug)

    def run(self, actors: Sequence[Actor]) -> None:
        if not self._simulating:
            self._replaced += _of_control_plane(actors)
            self._run_controller_manager()
        super().run([actor for actor in actors if actor not in self._replaced])

    def take_control_of(self, actor: str) -> None:
        if any(replaced.name == actor for replaced in self._replaced):
            self._simulate_control_plane()

    def resync(self, actor: str) -> None:
        self.take_control_of(actor)
        super().resync(actor)

    def stop(self, name: str) -> Sequence[Actor]:
        self.take_control_of(name)
        return super().stop(name)

    def set_paused(self, actor: str, paused: bool) -> None:
        self.take_control_of(actor)
        super().set_paused(actor, paused)

    def kubeconfig(self) -> Path:
        return self.server.plane.kubeconfig(TEST, self.namespace)

    def _send(self, request: Request, send: Send) -> Response:
        if request.resource != CustomResourceDefinition.KIND.resource:
            return send(request)
        name = request.name or _name_in(request.body)
        if name in self._unclaimed_crds:
            self._unclaimed_crds.remove(name)
            self.server.withdraw_crd(name)
        response = send(request)
        if changes_a_crd(request):
            self.server.await_crd(response.body["metadata"]["name"])
            self._run_controller_manager()
        return response

    def _stands_in_for(self, crd: Json) -> bool:
        standing = self.server.standing[crd["metadata"]["name"]]
        return standing is crd or standing == crd

    def _run_controller_manager(self) -> None:
        if self._replaced:
            self.server.plane.controller_manager.run()

    def _simulate_control_plane(self) -> None:
        """The real controllers cannot be paused or left out one by one, so for such a test ours take over."""
        self.server.plane.controller_manager.freeze()
        self._simulating, replaced, self._replaced = True, self._replaced, []
        self.run(replaced)


def _of_control_plane(actors: Sequence[Actor]) -> list[Actor]:
    return [actor for actor in actors if actor.role == "control-plane"]


def _name_in(body: object) -> str:
    metadata = body.get("metadata") if isinstance(body, dict) else None
    return str(metadata.get("name")) if isinstance(metadata, dict) else ""
