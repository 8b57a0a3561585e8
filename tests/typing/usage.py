"""What a user's type checker must make of kvtest. This is only ever checked, never run.

A line that ends in an ignore must be flagged: both checkers are told to report an ignore that is not needed.
"""

from pathlib import Path
from types import ModuleType
from typing import Any, assert_type

import kvtest
from kvcontrollers.api.vsphere import VCenter
from kvcontrollers.testing.kubevirt.bundle import KubeVirtBundle
from kvcontrollers.testing.vm_import.bundle import VmImportBundle
from kvcontrollers.vmimport import VMImportSource, VMImportTask
from kvtest.api.core import Node, Pod
from kvtest.api.kubevirt import Migration, VirtualMachine, Vmi
from kvtest.api.workloads import Deployment
from kvtest.bundles.kubernetes import Kubernetes
from kvtest.runtime import Actor, Controller


class Cogs(kvtest.Bundle):
    def turn(self) -> int:
        return 1


class OperatorRegistry:
    """Stands for kopf's, whose package the project's mypy does not read."""


class Idler(Controller):
    def sync(self, key: str) -> None:
        pass


def objects(cluster: kvtest.Cluster, pod: Pod) -> None:
    assert_type(cluster.get(Pod, "a"), Pod)
    assert_type(cluster.get(pod), Pod)
    assert_type(cluster.list(Pod, {"a": "b"}), list[Pod])
    assert_type(cluster.create(pod), Pod)
    assert_type(cluster.update(pod, subresource="status"), Pod)
    assert_type(cluster.patch(pod, {"spec": {}}), Pod)
    assert_type(cluster.get(pod).spec.containers[0].image, str)
    assert_type(cluster.get(pod).spec.service_account_name, str)

    assert_type(cluster.get("Pod", "a"), Any)
    assert_type(cluster.list("Pod"), list[Any])
    assert_type(cluster.create({"kind": "Pod"}), Any)


async def waiting(cluster: kvtest.Cluster, pod: Pod) -> None:
    assert_type(cluster.wait_for(pod, phase="Running", timeout=5), Pod)
    assert_type(cluster.wait_for(pod, {"status": {}}), Pod)
    assert_type(cluster.wait_for(pod, lambda found: found.finished), Pod)
    assert_type(cluster.wait_for(Pod, "a", condition="Ready"), Pod)
    assert_type(cluster.wait_for(pod, "gone"), None)
    assert_type(cluster.wait_for("Pod", "a"), Any)
    assert_type(cluster.wait_for(Pod, "a", lambda found: found.finished), Pod)
    assert_type(cluster.wait_for("Pod", "a", {"status": {}}), Any)
    assert_type(await cluster.async_wait_for("Pod", "a", "gone"), None)
    assert_type(cluster.wait_for({"kind": "Pod"}, lambda found: found.anything), Any)
    assert_type(await cluster.async_wait_for(pod, phase="Running"), Pod)
    assert_type(await cluster.async_wait_for(Pod, "a"), Pod)


def starting(cluster: kvtest.FakeCluster, module: ModuleType) -> None:
    def reconcile(name: str) -> None:
        pass

    assert_type(cluster.start("kubernetes", nodes=2, without=["kubelet"]), Kubernetes)
    assert_type(cluster.start("kubevirt"), KubeVirtBundle)
    assert_type(cluster.start("vm-import"), VmImportBundle)
    assert_type(cluster.start(Cogs).turn(), int)
    assert_type(cluster.start("cogs"), Any)
    assert_type(cluster.start(Idler), Actor)
    assert_type(cluster.start(reconcile, watch="Pod"), Actor)
    assert_type(cluster.start(["bin/manager"], env={}), kvtest.Program)
    assert_type(cluster.start(Path("operator.py")), kvtest.Program)
    assert_type(cluster.start(module), kvtest.Program)
    assert_type(cluster.start(OperatorRegistry()), kvtest.Program)

    assert_type(cluster.kubernetes.drain("node01"), kvtest.Drain)
    assert_type(cluster.kubevirt, KubeVirtBundle)
    assert_type(cluster.vm_import, VmImportBundle)
    assert_type(cluster.faults.fail("create", Pod), kvtest.CallFault)


def invariants(cluster: kvtest.Cluster, world: kvtest.World) -> None:
    @cluster.invariant(after=["Pod"])
    def has_pods(world: kvtest.World) -> bool:
        return bool(world.list(Pod))

    assert_type(has_pods(world), bool)


def factories(make: kvtest.Make) -> None:
    assert_type(make.pod(name="a", node="node01", labels={"a": "b"}, spec={"hostname": None}), Pod)
    assert_type(make.node(cpu="4"), Node)
    assert_type(make.deployment(replicas=2, owner=make.config_map()), Deployment)
    assert_type(make.vmi(cores=2), Vmi)
    assert_type(make.vm(make.vmi()), VirtualMachine)
    assert_type(make.migration(make.vmi()), Migration)
    assert_type(make.vcenter("web"), VCenter)
    assert_type(make.import_source(), VMImportSource)
    assert_type(make.import_task("source", "vm-1"), VMImportTask)


def mistakes(cluster: kvtest.Cluster, make: kvtest.Make, pod: Pod) -> None:
    cluster.wiat_for(pod)  # type: ignore
    cluster.wait_for(pod, phse="Running")  # type: ignore
    cluster.wait_for(pod, lambda found: found.stauts)  # type: ignore
    print(cluster.get(pod).status.phse)  # type: ignore
    cluster.kubernetes.drian("node01")  # type: ignore
    cluster.start("kubevirt").upgrde()  # type: ignore
    cluster.start(Cogs).trun()  # type: ignore
    cluster.faults.fial("create", Pod)  # type: ignore
    make.pdo()  # type: ignore
    make.pod(lables={})  # type: ignore
    make.vmi(cores="2")  # type: ignore
    make.migration()  # type: ignore
    print(kvtest.FakeClustr)  # type: ignore
