"""Installs on a fake cluster. One that is still untouched skips ahead to set-up that was done once for all."""

from __future__ import annotations

from collections.abc import Sequence

from kvtest.api.admission import Webhook
from kvtest.api.frozen import Json
from kvtest.api.objects import Object
from kvtest.backends.fake import prebuilt
from kvtest.bundles.base import Bundle
from kvtest.cluster.backend import Installer, Supervisor
from kvtest.cluster.bundle_parts import crds_of, objects_of
from kvtest.cluster.objects.seeding import sparing_the_seeder
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.apiserver.rbac.authorizer import Authorizer
from kvtest.fakes.apiserver.registry.aggregated import AggregatedVersion
from kvtest.runtime.client import Client
from kvtest.runtime.controller import Actor


class FakeInstaller(Installer):
    def __init__(self, admin: Client, supervisor: Supervisor, server: ApiServer, rbac: Authorizer) -> None:
        super().__init__(admin, prebuilt.NAMESPACE, supervisor)
        self._server = server
        self._rbac = rbac
        self._prebuilt = prebuilt.bare(server.catalog.k8s, server.now)
        self._prepared: set[str] = set()

    def install_crds(self, crds: Sequence[Json]) -> None:
        if crds and not self._skip_ahead(crds, (), ()):
            prebuilt.create_missing(self._admin, crds)

    def add_webhooks(self, webhooks: Sequence[Webhook]) -> None:
        for webhook in webhooks:
            self._server.add_webhook(sparing_the_seeder(webhook))

    def add_api_group(self, versions: Sequence[AggregatedVersion]) -> None:
        self._server.add_api_group(versions)

    def route_service(self, service: str, port: int) -> None:
        self._server.webhook_client.routes[service] = port

    def prepare(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        if self._is_untouched() and self._skip_ahead(crds_of(bundle), objects_of(bundle), actors):
            self._prepared.add(bundle.name)

    def install(self, bundle: Bundle, actors: Sequence[Actor]) -> None:
        if bundle.name in self._prepared:
            self._add_functions_of(bundle)
            self._supervisor.run(actors)
        else:
            super().install(bundle, actors)

    def _is_untouched(self) -> bool:
        return self._server.is_still_like(self._prebuilt.server)

    def _skip_ahead(self, crds: Sequence[Json], objects: Sequence[Object], actors: Sequence[Actor]) -> bool:
        if not self._is_untouched():
            return False
        later = self._prebuilt.plus(crds, objects, actors)
        if not self._server.skip(self._prebuilt.server, later.server):  # another thread has just touched it
            return False
        self._prebuilt = later
        self._rbac.forget_policy()
        return True
