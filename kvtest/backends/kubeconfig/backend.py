"""The `kubeconfig` back end: one test in a namespace of its own, on a cluster that has its own controllers."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path

from kvtest.api.admission import Webhook
from kvtest.api.core import CustomResourceDefinition, Namespace, Node, Pod
from kvtest.api.errors import ApiError, Forbidden, UsageError
from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.api.wire import Request, Response
from kvtest.backends.kubeconfig.footprint import Footprint
from kvtest.backends.kubeconfig.site import MADE_BY_KVTEST, Site
from kvtest.backends.kubeconfig.turns import Turn
from kvtest.backends.provider import Provider, Settings
from kvtest.backends.real.backend import RealBackend
from kvtest.backends.real.crds import await_served, changes_a_crd
from kvtest.backends.real.polling import poll
from kvtest.bundles.base import Bundle
from kvtest.cluster.backend import Backend
from kvtest.cluster.needs import Lacking, require
from kvtest.cluster.seeding import Seeder
from kvtest.runtime.controller import Actor
from kvtest.runtime.intercept import Send

_DELETION_SECONDS = 60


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
        backend.install_crds(settings.crds)
    except BaseException:
        backend.close()
        raise
    return backend


class GuestBackend(RealBackend):
    patience = 300.0  # real nodes pull images and boot guests

    def __init__(self, site: Site, name: str, settings: Settings) -> None:
        namespace = f"kvtest-{secrets.token_hex(5)}"
        super().__init__(site.http, k8s=site.k8s, namespace=namespace, seed=settings.seed, includes=self._concerns_us)
        self.name = name
        offered = {"simulated-nodes": settings.simulate_nodes, "whole-cluster": settings.whole_cluster}
        self.offers = frozenset(need for need, granted in offered.items() if granted)
        self._site = site
        self._simulating = settings.simulate_nodes
        self._shared_kinds: set[str] = set()
        """What bundles keep outside the test's namespaces, such as the KubeVirt object."""
        self._turn = self._cleanup.enter_context(closing(Turn(site.http.host)))
        self._footprint = Footprint(be_alone=self._turn.be_alone, need_whole_cluster=self._need_whole_cluster)
        self._cleanup.callback(self._move_out)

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

    def install(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        """The cluster does what the bundle's actors would, but for nodes, which may be simulated."""
        roles = {actor.role for actor in bundle.actors()}
        if bundle.crds() and not bundle.is_deployed(self.admin):
            raise Lacking(f"needs {bundle.name}, which this cluster does not run")
        if "neighbour" in roles or (not bundle.crds() and ("controller" in roles or bundle.webhooks(self.admin))):
            self.need("own-controllers")
        simulated = self._simulated_roles()
        if _names(actors, but=simulated) != _names(bundle.actors(), but=simulated):
            self.need("own-controllers")
        if "node" in roles and not self._simulating and not self._site.own_nodes():
            raise Lacking("needs nodes, and this cluster has none; --kvtest-simulate-nodes adds some")
        if self._simulating:
            self._add_nodes(bundle.objects())
            self.run([actor for actor in actors if actor.role in simulated])

    def install_crds(self, crds: Sequence[Json]) -> None:
        for crd in map(CustomResourceDefinition, crds):
            if not self.admin.find(CustomResourceDefinition, crd.name):
                self.admin.create(crd)

    def add_webhooks(self, webhooks: Sequence[Webhook]) -> None:
        self.need("own-controllers")

    def stop(self, name: str) -> Sequence[Actor]:
        self._need_to_run(name)
        return super().stop(name)

    def resync(self, actor: str) -> None:
        self._need_to_run(actor)
        super().resync(actor)

    def set_paused(self, actor: str, paused: bool) -> None:
        self._need_to_run(actor)
        super().set_paused(actor, paused)

    def kubeconfig(self) -> Path:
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

    def _need_to_run(self, name: str) -> None:
        running = [worker.actor for worker in self._manager.workers.values()]
        if not any(name in (actor.name, actor.process) for actor in running):
            self.need("own-controllers")

    def _simulated_roles(self) -> tuple[str, ...]:
        if not self._simulating:
            return ()
        return ("node",) if self._site.has_controller_manager else ("node", "control-plane")

    def _add_nodes(self, objects: Sequence[Object]) -> None:
        """Simulated nodes serve one test, so tests that have them take turns."""
        self._turn.be_alone()
        self._shared_kinds.update(obj.kind for obj in objects)
        self._remove_abandoned_nodes()
        Seeder(self.transport, self.namespace).seed_missing([obj for obj in objects if isinstance(obj, Node)])

    def _remove_abandoned_nodes(self) -> None:
        """Those of a run that was killed."""
        made_now = {write.object.uid for write in self.timeline.writes}
        for node in self._site.admin.list(Node):
            if MADE_BY_KVTEST.items() <= node.labels.items() and node.uid not in made_now:
                self._site.admin.delete(node)

    def _concerns_us(self, obj: Object) -> bool:
        return obj.namespace in ("", *self._footprint.namespaces) or obj.kind in self._shared_kinds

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


def _names(actors: Sequence[Actor], *, but: Collection[str]) -> list[str]:
    return [actor.name for actor in actors if actor.role not in but]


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
                if entry["namespaced"] and "deletecollection" in entry["verbs"]:
                    site.http.send(Request(site.admin.caller, "deletecollection", api_version, entry["name"], name))
    if (namespace := site.admin.find(Namespace, name)) and namespace.deleting:
        finished = namespace.copy()
        finished.spec.finalizers = []
        site.admin.update(finished, subresource="finalize")
