"""One real server, which the tests of one process take in turn.

After `reset`, it holds what it held when it was new, and two things that would be slow to redo for each test: the
preinstalled CRDs of all installed bundles, and the configurations that route admission to our webhooks.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

from kvtest.api.admission import Webhook
from kvtest.api.core import CustomResourceDefinition, Namespace
from kvtest.api.errors import Conflict
from kvtest.api.frozen import Json
from kvtest.api.wire import Caller
from kvtest.backends.apiserver.api_services import ApiServices
from kvtest.backends.apiserver.binaries import Binaries
from kvtest.backends.apiserver.control_plane import start_control_plane
from kvtest.backends.apiserver.webhooks import Webhooks
from kvtest.backends.real.crds import await_served, await_unserved
from kvtest.backends.real.polling import poll
from kvtest.fakes.apiserver.registry.aggregated import AggregatedVersion
from kvtest.runtime.client import Client

_SYSTEM_NAMESPACES = 4
_MARK = "kvtest-pending"
_LONG_AGO = "2000-01-01T00:00:00Z"


class Server:
    def __init__(self, binaries: Binaries, preinstalled: Sequence[Json]) -> None:
        self.preinstalled = {crd["metadata"]["name"]: crd for crd in preinstalled}
        self.is_taken = False
        """From `reset` until `release`."""
        self._numbers = itertools.count(1)
        self._withdrawn: set[str] = set()
        """The API versions that the last test's functions served."""
        with ExitStack() as cleanup:
            self.plane = cleanup.enter_context(closing(start_control_plane(binaries)))
            self._admin = Client(self.plane.http, Caller("kvtest"))
            self._webhooks = Webhooks(self._admin, self.plane.authority, self.plane.certificate)
            cleanup.callback(self._webhooks.close)
            self._api_services = ApiServices(self._admin, self.plane.etcd, self.plane.authority, self.plane.certificate)
            cleanup.callback(self._api_services.close)
            poll(lambda: len(self._admin.list(Namespace)) >= _SYSTEM_NAMESPACES, "the system namespaces")
            self.plane.http.remember_discovery()
            for crd in self.preinstalled.values():
                self._admin.create(CustomResourceDefinition(crd))
            for name in self.preinstalled:
                self.await_crd(name)
            self.plane.etcd.keep()
            self._cleanup = cleanup.pop_all()

    def reset(self) -> str:
        """Returns a new namespace. A late write to an earlier one is refused, since that has gone."""
        undone = self.plane.etcd.undo()
        if self._withdrawn:
            poll(
                lambda: self._withdrawn.isdisjoint(self.plane.http.api_versions()), "the last test's APIServices to go"
            )
            self._withdrawn = set()
        for crd in undone.removed_crds:
            await_unserved(self._admin, crd)
        for name in undone.restored_crds:
            self.await_crd(name)
            self.plane.etcd.keep_one(CustomResourceDefinition.KIND.resource, name)
        namespace = self._admin.create(Namespace(metadata={"name": f"test-{next(self._numbers)}"}))
        self.is_taken = True
        return namespace.name

    def release(self) -> None:
        self.is_taken = False
        self.plane.controller_manager.freeze()
        self._webhooks.clear()
        self.plane.services.reset()
        self._withdrawn |= set(self._api_services.served)
        self._api_services.clear()

    def add_webhooks(self, webhooks: Sequence[Webhook], on_bug: Callable[[BaseException], None]) -> None:
        for resource, name in self._webhooks.add(webhooks, on_bug):
            self.plane.etcd.keep_one(resource, name)

    def add_api_group(self, versions: Sequence[AggregatedVersion], on_bug: Callable[[BaseException], None]) -> None:
        self._api_services.add(versions, on_bug)

    def withdraw_crd(self, name: str) -> None:
        """Until the next reset."""
        if crd := self.plane.etcd.remove_crd(name):
            await_unserved(self._admin, crd)

    def await_crd(self, name: str) -> None:
        """Returns once the CRD, as last written, governs requests."""
        self.plane.controller_manager.kill()  # its garbage collector would take half a minute to notice
        while crd := await_served(self._admin, name):
            with suppress(Conflict):
                self._admin.update_status(_marked(crd))
                poll(lambda: self._is_unmarked(name), f"the server to take up the CRD {name}")
                return

    def close(self) -> None:
        self._cleanup.close()

    def _is_unmarked(self, name: str) -> bool:
        crd = self._admin.find(CustomResourceDefinition, name)
        return crd is None or _MARK not in crd.raw["status"]["acceptedNames"].get("categories", ())


def _marked(crd: CustomResourceDefinition) -> CustomResourceDefinition:
    """The server takes the mark away once its own cache of CRDs, which requests use, has this version.

    It also delays creates by two seconds under a CRD that it established in the last five, so that date is moved.
    """
    marked = crd.copy()
    marked.raw["status"]["acceptedNames"]["categories"] = [_MARK]
    marked.status.condition("Established").last_transition_time = _LONG_AGO
    return marked
