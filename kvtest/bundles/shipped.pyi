"""What type checkers know of the bundles in kvtest's wheel, which at run time are found through entry points.

Only here does the toolkit name `kvcontrollers`. A test keeps each signature in step with its factory.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.api.instancetype import (
    VirtualMachineClusterInstancetype,
    VirtualMachineClusterPreference,
    VirtualMachineInstancetype,
    VirtualMachinePreference,
)
from kvcontrollers.api.vsphere import VCenter
from kvcontrollers.testing.kubevirt.bundle import KubeVirtBundle as KubeVirtBundle
from kvcontrollers.testing.vm_import.bundle import VmImportBundle as VmImportBundle
from kvcontrollers.vmimport.kinds import VMImportSource, VMImportTask
from kvtest.api.core import ConfigMap, Namespace, Node, Pod, PodDisruptionBudget, Secret, StorageClass
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import Migration, VirtualMachine, Vmi
from kvtest.api.objects import Object
from kvtest.api.views import View
from kvtest.api.workloads import DaemonSet, Deployment, Job, ReplicaSet, StatefulSet
from kvtest.bundles.kubernetes import Kubernetes as Kubernetes

class Common(TypedDict, total=False):
    """What every factory takes. `None` removes a field."""

    name: str | None
    namespace: str | None
    uid: str | None
    labels: Mapping[str, str | None] | None
    annotations: Mapping[str, str | None] | None
    finalizers: Sequence[str] | None
    owner: object
    metadata: Mapping[str, Any] | View | None
    spec: Mapping[str, Any] | View | None
    status: Mapping[str, Any] | View | None

class Factories:
    def config_map(self, *, data: Mapping[str, str] | None = ..., **common: Unpack[Common]) -> ConfigMap: ...
    def cron_job(self, *, schedule: str = ..., image: str = ..., **common: Unpack[Common]) -> Object: ...
    def daemon_set(self, *, image: str = ..., **common: Unpack[Common]) -> DaemonSet: ...
    def deployment(self, *, image: str = ..., replicas: int = ..., **common: Unpack[Common]) -> Deployment: ...
    def disruption_budget(
        self,
        selector: Mapping[str, str],
        *,
        min_available: int | str | None = ...,
        max_unavailable: int | str | None = ...,
        **common: Unpack[Common],
    ) -> PodDisruptionBudget: ...
    def job(self, *, image: str = ..., **common: Unpack[Common]) -> Job: ...
    def namespace(self, **common: Unpack[Common]) -> Namespace: ...
    def node(self, *, cpu: str = ..., memory: str = ..., **common: Unpack[Common]) -> Node: ...
    def pod(
        self, *, image: str = ..., node: str = ..., requests: Mapping[str, str] | None = ..., **common: Unpack[Common]
    ) -> Pod: ...
    def replica_set(self, *, image: str = ..., replicas: int = ..., **common: Unpack[Common]) -> ReplicaSet: ...
    def secret(self, *, data: Mapping[str, str] | None = ..., **common: Unpack[Common]) -> Secret: ...
    def stateful_set(
        self, *, image: str = ..., replicas: int = ..., storage: str = ..., **common: Unpack[Common]
    ) -> StatefulSet: ...
    def storage_class(
        self, *, default: bool = ..., binding_mode: str = ..., reclaim_policy: str = ..., **common: Unpack[Common]
    ) -> StorageClass: ...

    # kubevirt
    def data_volume(
        self,
        source: Object | str = ...,
        *,
        size: str = ...,
        storage_class: Object | str = ...,
        **common: Unpack[Common],
    ) -> DataVolume: ...
    def instancetype(
        self, *, cpus: int = ..., memory: str = ..., cluster_wide: bool = ..., **common: Unpack[Common]
    ) -> VirtualMachineInstancetype | VirtualMachineClusterInstancetype: ...
    def migration(self, vmi: Vmi | str, **common: Unpack[Common]) -> Migration: ...
    def preference(
        self, *, cluster_wide: bool = ..., **common: Unpack[Common]
    ) -> VirtualMachinePreference | VirtualMachineClusterPreference: ...
    def vm(
        self,
        template: Vmi | None = ...,
        *,
        run_strategy: str = ...,
        instancetype: Object | None = ...,
        preference: Object | None = ...,
        data_volumes: Sequence[DataVolume] = ...,
        **common: Unpack[Common],
    ) -> VirtualMachine: ...
    def vmi(
        self,
        *,
        memory: str = ...,
        cores: int = ...,
        migratable: bool = ...,
        eviction_strategy: str = ...,
        node_selector: dict[str, str] | None = ...,
        grace_period: int | None = ...,
        image: str = ...,
        disks: Sequence[Object | str] = ...,
        **common: Unpack[Common],
    ) -> Vmi: ...

    # vm-import
    def import_source(
        self, vcenter: VCenter | None = ..., *, password: str = ..., **common: Unpack[Common]
    ) -> VMImportSource: ...
    def import_task(
        self, source: Object | str, *vms: Json | str, storage_class: Object | str = ..., **common: Unpack[Common]
    ) -> VMImportTask: ...
    def vcenter(self, *vms: Json | str, **common: Unpack[Common]) -> VCenter: ...
