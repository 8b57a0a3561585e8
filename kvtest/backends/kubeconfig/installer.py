"""Installs on a cluster that has its own controllers, and skips the tests that it could not serve."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from kvtest.api.admission import Webhook
from kvtest.api.core import CustomResourceDefinition, Node
from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.backends.kubeconfig.site import MADE_BY_KVTEST, Site
from kvtest.backends.kubeconfig.turns import Turn
from kvtest.bundles.base import Bundle
from kvtest.cluster.backend import Backend, Installer
from kvtest.cluster.bundle_parts import actors_of, api_groups_of, crds_of, objects_of, webhooks_of
from kvtest.cluster.needs import Lacking
from kvtest.cluster.objects.seeding import Seeder
from kvtest.fakes.apiserver.registry.aggregated import AggregatedVersion
from kvtest.runtime.controller import Actor


class GuestInstaller(Installer):
    def __init__(self, backend: Backend, site: Site, turn: Turn) -> None:
        super().__init__(backend.admin, backend.namespace, backend.supervisor)
        self.shared_kinds: set[str] = set()
        """What bundles keep outside the test's namespaces."""
        self._need = backend.need
        self._timeline = backend.timeline
        self._simulating = "simulated-nodes" in backend.offers
        self._site = site
        self._turn = turn

    def install(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        """The cluster does what the bundle's actors would, but for nodes, which may be simulated."""
        roles = {actor.role for actor in actors_of(bundle)}
        if crds_of(bundle) and not bundle.is_deployed(self._admin):
            raise Lacking(f"needs {bundle.name}, which this cluster does not run")
        if "neighbour" in roles or (not crds_of(bundle) and ("controller" in roles or self._has_functions(bundle))):
            self._need("own-controllers")
        simulated = self._simulated_roles()
        if _names(actors, but=simulated) != _names(actors_of(bundle), but=simulated):
            self._need("own-controllers")
        if "node" in roles and not self._simulating and not self._site.own_nodes():
            raise Lacking("needs nodes, and this cluster has none; --kvtest-simulate-nodes adds some")
        if self._simulating:
            self._add_nodes(objects_of(bundle))
            self._supervisor.run([actor for actor in actors if actor.role in simulated])

    def install_crds(self, crds: Sequence[Json]) -> None:
        for crd in map(CustomResourceDefinition, crds):
            if not self._admin.find(CustomResourceDefinition, crd.name):
                self._admin.create(crd)

    def add_webhooks(self, webhooks: Sequence[Webhook]) -> None:
        self._need("own-controllers")

    def add_api_group(self, versions: Sequence[AggregatedVersion]) -> None:
        self._need("own-controllers")

    def route_service(self, service: str, port: int) -> None:
        self._need("own-controllers")

    def _has_functions(self, bundle: Bundle) -> bool:
        return bool(webhooks_of(bundle, self._admin) or api_groups_of(bundle, self._admin))

    def _simulated_roles(self) -> tuple[str, ...]:
        if not self._simulating:
            return ()
        return ("node",) if self._site.has_controller_manager else ("node", "control-plane")

    def _add_nodes(self, objects: Sequence[Object]) -> None:
        """Simulated nodes serve one test, so tests that have them take turns."""
        self._turn.be_alone()
        self.shared_kinds.update(obj.kind for obj in objects)
        self._remove_abandoned_nodes()
        Seeder(self._admin.transport, self._namespace).seed_missing([obj for obj in objects if isinstance(obj, Node)])

    def _remove_abandoned_nodes(self) -> None:
        """Those of a run that was killed."""
        made_now = {write.object.uid for write in self._timeline.writes}
        for node in self._site.admin.list(Node):
            if MADE_BY_KVTEST.items() <= node.labels.items() and node.uid not in made_now:
                self._site.admin.delete(node)


def _names(actors: Sequence[Actor], *, but: Collection[str]) -> list[str]:
    return [actor.name for actor in actors if actor.role not in but]
