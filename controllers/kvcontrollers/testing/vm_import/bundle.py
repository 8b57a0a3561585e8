"""The `vm-import` bundle: our two controllers, with a simulated Forklift, CDI and apps API around them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from kvcontrollers import vmimport
from kvcontrollers.api.forklift import Migration, Plan
from kvcontrollers.api.vsphere import VCenter
from kvcontrollers.testing.roles import shipped_roles
from kvcontrollers.testing.vm_import.crds import import_crds
from kvcontrollers.testing.vm_import.factories import import_source, import_task, vcenter
from kvcontrollers.testing.vm_import.invariants.disks import DiskInvariants
from kvcontrollers.testing.vm_import.invariants.history import History
from kvcontrollers.testing.vm_import.invariants.tasks import TaskInvariants
from kvcontrollers.testing.vm_import.simulators import cdi, forklift
from kvcontrollers.testing.vm_import.simulators.apps_api import AppsApi
from kvcontrollers.testing.vm_import.verbs import ImportVerbs
from kvtest.api.core import PersistentVolume
from kvtest.api.errors import UsageError
from kvtest.bundles.base import Mishap
from kvtest.runtime import Actor
from kvtest.timeline.styles import KindStyle

if TYPE_CHECKING:
    from kvtest import Cluster, Invariant, Webhook
    from kvtest.api.frozen import Json
    from kvtest.runtime import Client, Object

_neighbour = partial(Actor, process="simulation", role="neighbour")
_VIRTUAL_COPY_SECONDS, _REAL_COPY_SECONDS = 60, 0.4
_REAL_POLL_SECONDS = 0.2
_FORKLIFT_STYLE = KindStyle(is_obstacle=lambda each: each.status == "True" and each.raw.get("category") == "Critical")


class VmImportBundle(ImportVerbs):
    """`copy_seconds` is how long a disk takes to copy. With `vddk_image=""`, no source becomes ready."""

    name = "vm-import"
    requires = ("kubevirt",)
    styles = dict.fromkeys(("Provider", "NetworkMap", "StorageMap", "Plan", "Migration"), _FORKLIFT_STYLE)
    factories: ClassVar[Mapping[str, Callable[..., Object]]] = {
        "vcenter": vcenter,
        "import_source": import_source,
        "import_task": import_task,
    }

    def __init__(self, cluster: Cluster, *, copy_seconds: float | None = None, vddk_image: str = "vddk:8") -> None:
        super().__init__(cluster)
        virtual = cluster.offers("virtual-clock")
        if copy_seconds is not None and copy_seconds <= 0:
            raise UsageError(f"`copy_seconds` must be more than 0, not {copy_seconds!r}")
        self._copy_seconds = copy_seconds or (_VIRTUAL_COPY_SECONDS if virtual else _REAL_COPY_SECONDS)
        self.settings = vmimport.Settings(vddk_image)
        if not virtual:
            poll = _REAL_POLL_SECONDS
            self.settings = replace(self.settings, transfer_poll=poll, pending_poll=poll, ready_poll=5 * poll)

    @classmethod
    def crds(cls) -> Sequence[Json]:
        return import_crds()

    def roles(self) -> Sequence[Json]:
        return shipped_roles("vm-import")

    def webhooks(self, client: Client) -> Sequence[Webhook]:
        return [cdi.admission(client)]

    def actors(self) -> Sequence[Actor]:
        vsphere = self._vsphere
        return [
            _neighbour("forklift-providers", partial(forklift.Providers, vsphere=vsphere)),
            _neighbour("forklift-maps", partial(forklift.Maps, vsphere=vsphere)),
            _neighbour("forklift-plans", partial(forklift.Plans, vsphere=vsphere)),
            _neighbour("forklift-migrations", partial(forklift.Migrations, vsphere=vsphere)),
            _neighbour("cdi", partial(cdi.Cdi, vsphere=vsphere, copies=self._copies, copy_seconds=self._copy_seconds)),
            _neighbour("apps-api", AppsApi),
            *vmimport.actors(self.settings, self._route),
        ]

    def invariants(self) -> Sequence[Invariant]:
        history = History(actor.name for actor in self.actors())
        disks = DiskInvariants(history, self._copies)
        return [*disks.all(), *TaskInvariants(history, self.cluster.timeline, self._route.token).all()]

    def mishaps(self) -> Sequence[Mishap]:
        harmless = partial(Mishap, changes_outcome=False)
        return [
            harmless("inventory-restart", Plan, lambda _: self.fail_inventory_once("provider-forgotten"), _has_not_run),
            harmless("inventory-error", Plan, lambda _: self.fail_inventory_once("error"), _has_not_run),
            harmless("inventory-authority-rotation", Plan, lambda _: self.rotate_authority(), _has_not_run),
            harmless("volume-touched", PersistentVolume, self._touch, lambda pv: pv.spec.reclaim_policy == "Retain"),
            Mishap("vcenter-outage", VCenter, lambda vcenter: self.disconnect(vcenter, seconds=45)),
            Mishap("copy-error", Migration, lambda run: self.fail_copy(run.status.vms[0].id, at=0), _is_running),
            Mishap("transfer-canceled", Migration, lambda run: self.cancel_transfer(run.status.vms[0].id), _is_running),
            Mishap("source-vm-removed", Migration, lambda run: self.remove_vm(run.status.vms[0].id), _is_running),
        ]

    def _touch(self, volume: PersistentVolume) -> None:
        self.cluster.patch(
            volume, {"metadata": {"annotations": {"kvtest.io/touched": volume.metadata.resource_version}}}
        )


def _has_not_run(plan: Plan) -> bool:
    return not (plan.status.ending or plan.status.is_true("Executing"))


def _is_running(migration: Migration) -> bool:
    return migration.status.is_true("Running")
