"""The `apiserver` back end: a test has a real API server to itself."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from kvtest.api.admission import Webhook
from kvtest.api.core import CustomResourceDefinition
from kvtest.api.errors import AlreadyExists
from kvtest.api.frozen import Json
from kvtest.api.wire import Request, Response
from kvtest.backends.apiserver.binaries import Binaries, find
from kvtest.backends.apiserver.control_plane import ControlPlane
from kvtest.backends.apiserver.server import Server
from kvtest.backends.provider import Provider, Settings
from kvtest.backends.real.backend import RealBackend
from kvtest.backends.real.crds import changes_a_crd
from kvtest.backends.real.supervisor import ThreadSupervisor
from kvtest.bundles.base import Bundle, bundle_names, find_bundle
from kvtest.cluster.backend import Backend, Installer
from kvtest.cluster.bundle_parts import actors_of, crds_of
from kvtest.cluster.call_faults import TEST
from kvtest.cluster.needs import require
from kvtest.fakes.apiserver.registry.aggregated import AggregatedVersion
from kvtest.runtime.controller import Actor
from kvtest.runtime.intercept import Send
from kvtest.runtime.threads.manager import Manager

_MOST_FREE_SERVERS = 2


class ApiServerProvider(Provider):
    """Keeps a server for each of the latest versions that its tests have asked for, and one for each shared cluster."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._binaries: dict[str, Binaries] = {}
        self._servers: list[Server] = []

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
        backend = ApiServerBackend(self._free_server(k8s), seed=self.settings.seed)
        backend.installer.install_crds(self.settings.crds)
        return backend

    def close(self) -> None:
        while self._servers:
            self._servers.pop().close()

    def _free_server(self, k8s: str) -> Server:
        free = [server for server in self._servers if not server.is_taken]
        if fit := next((server for server in free if server.plane.binaries.k8s == k8s and server.plane.alive), None):
            return fit
        for server in free:
            if not server.plane.alive or (len(free) >= _MOST_FREE_SERVERS and server is free[0]):
                self._servers.remove(server)
                server.close()
        bundled = [crd for name in bundle_names() for crd in crds_of(find_bundle(name))]
        self._servers.append(Server(self.binaries(k8s), [*bundled, *self.settings.crds]))
        return self._servers[-1]


class ApiServerBackend(RealBackend):
    name = "apiserver"
    offers = frozenset({"own-controllers", "simulated-nodes", "whole-cluster"})

    def __init__(self, server: Server, *, seed: int = 0) -> None:
        plane = server.plane
        super().__init__(plane.http, k8s=plane.binaries.k8s, namespace=server.reset(), seed=seed, patience=60)
        self.server = server
        self.supervisor = self._supervisor = _Supervisor(self._manager, plane)
        self.installer = self._installer = _Installer(self, self._supervisor)
        plane.services.warn = partial(self.timeline.warn, "kvtest")
        self._cleanup.callback(server.release)

    def _kubeconfig(self) -> Path:
        return self.server.plane.kubeconfig(TEST, self.namespace)

    def _send(self, request: Request, send: Send) -> Response:
        if request.resource != CustomResourceDefinition.KIND.resource:
            return send(request)
        self._installer.withdraw_if_unclaimed(request.name or _name_in(request.body))
        response = send(request)
        if changes_a_crd(request):
            self.server.await_crd(response.body["metadata"]["name"])
            self._supervisor.run_controller_manager()
        return response


class _Supervisor(ThreadSupervisor):
    """The real kube-controller-manager stands in for the simulated control plane, for as long as it can."""

    def __init__(self, manager: Manager, plane: ControlPlane) -> None:
        super().__init__(manager)
        self._plane = plane
        self._replaced: list[Actor] = []
        self._simulating = not plane.binaries.has_controller_manager

    def run(self, actors: Sequence[Actor]) -> None:
        if not self._simulating:
            self._replaced += _of_control_plane(actors)
            self.run_controller_manager()
        super().run([actor for actor in actors if actor not in self._replaced])

    def take_control_of(self, actor: str) -> None:
        if any(replaced.name == actor for replaced in self._replaced):
            self.simulate_control_plane()

    def run_controller_manager(self) -> None:
        if self._replaced:
            self._plane.controller_manager.run()

    def simulate_control_plane(self) -> None:
        """The real controllers cannot be paused or left out one by one, so for such a test ours take over."""
        self._plane.controller_manager.freeze()
        self._simulating, replaced, self._replaced = True, self._replaced, []
        self.run(replaced)


class _Installer(Installer):
    _supervisor: _Supervisor

    def __init__(self, backend: ApiServerBackend, supervisor: _Supervisor) -> None:
        super().__init__(backend.admin, backend.namespace, supervisor)
        self._server = backend.server
        self._failures = backend.failures
        self._unclaimed_crds = set(backend.server.preinstalled)
        """The preinstalled CRDs that the test has not asked for, and that it may therefore define as it likes."""

    def install(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        if len(_of_control_plane(actors)) < len(_of_control_plane(actors_of(bundle))):
            self._supervisor.simulate_control_plane()
        super().install(bundle, actors)

    def install_crds(self, crds: Sequence[Json]) -> None:
        for crd in crds:
            name = crd["metadata"]["name"]
            if name in self._unclaimed_crds and self._server.preinstalled[name] == crd:
                self._unclaimed_crds.remove(name)
            else:
                with suppress(AlreadyExists):
                    self._admin.create(CustomResourceDefinition(crd))

    def add_webhooks(self, webhooks: Sequence[Webhook]) -> None:
        self._server.add_webhooks(webhooks, self._failures.add)

    def add_api_group(self, versions: Sequence[AggregatedVersion]) -> None:
        self._server.add_api_group(versions, self._failures.add)

    def route_service(self, service: str, port: int) -> None:
        self._server.plane.services.route(service, port)

    def withdraw_if_unclaimed(self, name: str) -> None:
        if name in self._unclaimed_crds:
            self._unclaimed_crds.remove(name)
            self._server.withdraw_crd(name)


def _of_control_plane(actors: Sequence[Actor]) -> list[Actor]:
    return [actor for actor in actors if actor.role == "control-plane"]


def _name_in(body: object) -> str:
    metadata = body.get("metadata") if isinstance(body, dict) else None
    return str(metadata.get("name")) if isinstance(metadata, dict) else ""
