"""The `kubeconfig` back end: one test in a namespace of its own, on a cluster that has its own controllers."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from kvtest.api.core import Namespace, Node, Pod
from kvtest.api.errors import ApiError, Forbidden, UsageError
from kvtest.api.objects import Object
from kvtest.api.wire import Request, Response
from kvtest.backends.kubeconfig.footprint import Footprint
from kvtest.backends.kubeconfig.installer import GuestInstaller
from kvtest.backends.kubeconfig.site import MADE_BY_KVTEST, Site
from kvtest.backends.provider import Provider, Settings
from kvtest.backends.real.backend import RealBackend
from kvtest.backends.real.crds import await_served, changes_a_crd
from kvtest.backends.real.polling import poll
from kvtest.backends.real.supervisor import ThreadSupervisor
from kvtest.cluster.backend import Backend
from kvtest.cluster.needs import Lacking, require
from kvtest.runtime.intercept import Send
from kvtest.runtime.threads.manager import Manager

_DELETION_SECONDS = 60
_PATIENCE = 300  # real nodes pull images and boot guests


class KubeconfigProvider(Provider):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._site: Site | None = None

    def prepare(self) -> None:
        site = self._connect()
        if self.settings.versions_are_chosen and list(self.settings.versions) != [site.k8s]:
            raise UsageError(f"that cluster runs Kubernetes {site.k8s}, not {', '.join(self.settings.versions)}")
        if self.settings.simulate_nodes and (nodes := site.own_nodes()):
            raise UsageError(f"--kvtest-simulate-nodes is for a cluster with no nodes, but this has {nodes[0].name}")

    def open(self, k8s: str, needs: Collection[str] = ()) -> Backend:
        return open_guest(self._connect(), "kubeconfig", self.settings, needs)

    def close(self) -> None:
        if self._site:
            self._site.close()

    def _connect(self) -> Site:
        if self.settings.kubeconfig is None:
            raise UsageError("name the cluster with --kvtest-kubeconfig=FILE; kvtest never picks one by itself")
        self._site = self._site or Site(self.settings.kubeconfig)
        return self._site


def open_guest(site: Site, name: str, settings: Settings, needs: Collection[str]) -> GuestBackend:
    backend = GuestBackend(site, name, settings)
    try:
        backend.need(*needs)
        backend.move_in()
        backend.installer.install_crds(settings.crds)
    except BaseException:
        backend.close()
        raise
    return backend


class GuestBackend(RealBackend):
    installer: GuestInstaller

    def __init__(self, site: Site, name: str, settings: Settings) -> None:
        namespace = f"kvtest-{secrets.token_hex(5)}"
        super().__init__(
            site.http,
            k8s=site.k8s,
            namespace=namespace,
            seed=settings.seed,
            patience=_PATIENCE,
            includes=self._concerns_us,
        )
        self.name = name
        offered = {"simulated-nodes": settings.simulate_nodes, "whole-cluster": settings.whole_cluster}
        self.offers = frozenset(need for need, granted in offered.items() if granted)
        self._site = site
        self._simulating = settings.simulate_nodes
        self._turn = self._cleanup.enter_context(site.turn.join())
        self._footprint = Footprint(be_alone=self._turn.be_alone, need_whole_cluster=self._need_whole_cluster)
        self._cleanup.callback(self._move_out)
        self.supervisor = _GuestSupervisor(self._manager, self.need)
        self.installer = GuestInstaller(self, site, self._turn)

    def move_in(self) -> None:
        self.admin.create(Namespace(metadata={"name": self.namespace, "labels": MADE_BY_KVTEST}))
        account = self.admin.resolve("ServiceAccount", "v1")  # no pod is admitted without it
        if self._site.has_controller_manager:
            poll(lambda: self.admin.find(account, f"{self.namespace}/default"), "the namespace's service account")
        else:
            self.admin.create(account(metadata={"name": "default", "namespace": self.namespace}))

    def need(self, *needs: str) -> None:
        if "whole-cluster" in needs and "whole-cluster" not in self.offers:
            raise Lacking("needs a cluster to itself (whole-cluster); --kvtest-whole-cluster allows that")
        require(needs, self.offers, self.name)
        if "whole-cluster" in needs:
            self._turn.be_alone()

    def _kubeconfig(self) -> Path:
        return self._site.kubeconfig(self.namespace)

    def _send(self, request: Request, send: Send) -> Response:
        try:
            response = self._footprint.send(_labelled_if_a_node(request), send)
        except Lacking as lacking:
            if threading.current_thread() is self._test_thread:
                raise
            raise Forbidden(f"kvtest held this back, because it {lacking}") from None
        if changes_a_crd(request):
            await_served(self._site.admin, response.body["metadata"]["name"])
        if (request.verb, request.api_version, request.resource, request.namespace) == ("list", "v1", "pods", ""):
            ours = [pod for pod in response.body["items"] if self._concerns_us(Pod(pod))]
            return response._replace(body=response.body | {"items": ours})  # so a drain passes over others' pods
        return response

    def _need_whole_cluster(self) -> None:
        self.need("whole-cluster")

    def _concerns_us(self, obj: Object) -> bool:
        return obj.namespace in ("", *self._footprint.namespaces) or obj.kind in self.installer.shared_kinds

    def _move_out(self) -> None:
        site, namespaces = self._site, self._footprint.namespaces
        self._footprint.undo(site.http.send)
        if self._simulating:  # no kubelet is left to confirm that pods have stopped
            for pod in (pod for namespace in namespaces for pod in site.admin.list(Pod, namespace)):
                site.admin.delete(pod, grace_period=0)
        if not site.has_controller_manager:
            for namespace in namespaces:
                _finish_deleting(site, namespace)
        self._footprint.await_gone(site.http.send, _DELETION_SECONDS)


class _GuestSupervisor(ThreadSupervisor):
    def __init__(self, manager: Manager, need: Callable[[str], None]) -> None:
        super().__init__(manager)
        self._need = need

    def _need_to_run(self, name: str) -> None:
        """The cluster's own controllers are out of reach."""
        running = [worker.actor for worker in self._manager.workers.values()]
        if not any(name in (actor.name, actor.process) for actor in running):
            self._need("own-controllers")


def _labelled_if_a_node(request: Request) -> Request:
    if (request.verb, request.api_version, request.resource) != ("create", "v1", "nodes"):
        return request
    node = Node(request.body).copy()
    node.metadata.labels = node.labels | MADE_BY_KVTEST
    return Request(request.caller, "create", "v1", "nodes", body=node.raw, params=request.params)


def _finish_deleting(site: Site, name: str) -> None:
    """What the namespace controller would do, on a server that has none."""
    for api_version in site.http.api_versions():
        with suppress(ApiError):
            for entry in site.http.resources(api_version)["resources"]:
                if entry["namespaced"] and "deletecollection" in (entry["verbs"] or ()):
                    site.http.send(Request(site.admin.caller, "deletecollection", api_version, entry["name"], name))
    if (namespace := site.admin.find(Namespace, name)) and namespace.deleting:
        finished = namespace.copy()
        finished.spec.finalizers = []
        site.admin.update(finished, subresource="finalize")
