"""What the scenarios about an import's corner cases share: a vCenter, a class, and ways to reach each stage."""

from contextlib import contextmanager

import pytest

TASKS, SOURCES = "import-task-controller", "import-source-controller"
NEEDS = pytest.mark.kvtest_needs("own-controllers", "deterministic-loop", "virtual-clock")
NEW_CLAIM = "vm-disk-web-disk-0"
HOLD, LET_GO = {"metadata": {"finalizers": ["example.com/hold"]}}, {"metadata": {"finalizers": None}}
PIN = "forklift.cozystack.io/storage-class"
TWO_POLLS = 65


class Site:
    def __init__(self, cluster, make):
        self.cluster, self.make = cluster, make
        self.imports = cluster.start("vm-import", copy_seconds=8)
        self.storage_class = cluster.create(make.storage_class(name="fast"))
        self.vcenter = self.source = None

    def connect(self, *vms):
        """By default, the vCenter has one VM, `web`."""
        self.vcenter = self.cluster.create(self.make.vcenter(*vms or ["web"]))
        source = self.cluster.create(self.make.import_source(self.vcenter, name="vsphere"))
        self.source = self.cluster.wait_for(source, condition="Ready")
        return self.source

    def request(self, *vms, storage_class="fast"):
        task = self.make.import_task("vsphere", *vms or ["vm-1"], name="move", storage_class=storage_class)
        return self.cluster.create(task)

    def half_copied(self, *vms):
        """A new task, whose copy of `vm-1` stands still until it is mended."""
        self.imports.stall_copy("vm-1", at=50)
        return self.wait_for_vm(self.request(*vms), progress=50)

    @contextmanager
    def before_the_hand_off(self, *quirks):
        """Gives a new task that Forklift has finished with. The controller learns that after the block."""
        task = self.half_copied()
        with self.cluster.pause(TASKS):
            self.imports.mend("vm-1")
            self.imports.vary_forklift("vm-1", *quirks)
            self.cluster.wait_for(self.only("Migration"), condition="Succeeded")
            yield task

    @contextmanager
    def during_the_hand_off(self):
        """Gives a new task whose first disk cannot settle until after the block, since its old claim lingers."""
        with self.before_the_hand_off() as task:
            old = self.cluster.patch(self.old_claim(), HOLD)
        yield self.cluster.wait_for(task, phase="Creating")
        self.cluster.patch(old, LET_GO)

    def old_claim(self):
        volume = self.only("VirtualMachine").spec.template.spec.volumes[0]
        return self.cluster.get("pvc", volume.data_volume.name or volume.persistent_volume_claim.claim_name)

    def only(self, kind):
        [obj] = self.cluster.list(kind)
        return obj

    def remove(self, obj):
        """At once, whatever finalizers it has."""
        self.cluster.delete(obj)
        for left in self.cluster.list(obj.kind, fields=f"metadata.name={obj.name}"):
            self.cluster.patch(left, LET_GO)

    def wait_for_vm(self, task, vm_id="vm-1", **fields):
        return self.cluster.wait_for(task, lambda task: fields.items() <= task.status.vm(vm_id).raw.items())

    def finished(self, task):
        return self.cluster.wait_for(task, lambda task: task.status.terminal)

    def failure(self, task, vm_id="vm-1"):
        vm = self.finished(task).status.vm(vm_id)
        return vm.reason, vm.message

    def succeeds(self, task):
        task = self.finished(task)
        assert task.status.phase == "Succeeded", task.status.message
        return task


def foreign(kind, name, **metadata):
    """Somebody else's object."""
    size = {"resources": {"requests": {"storage": "1Gi"}}, "storageClassName": "fast"}
    there = {"name": "elsewhere", "namespace": "elsewhere"}
    plan = {"provider": {"source": there, "destination": there}, "map": {"network": there, "storage": there}}
    api_version, spec = {
        "VMInstance": ("apps.cozystack.io/v1alpha1", {}),
        "VMDisk": ("apps.cozystack.io/v1alpha1", {"storageClass": "fast"}),
        "PersistentVolumeClaim": ("v1", size | {"accessModes": ["ReadWriteOnce"]}),
        "DataVolume": ("cdi.kubevirt.io/v1beta1", {"source": {"blank": {}}, "storage": size}),
        "Provider": ("forklift.konveyor.io/v1beta1", {"type": "openshift", "secret": {}}),
        "NetworkMap": ("forklift.konveyor.io/v1beta1", {"provider": plan["provider"], "map": []}),
        "Plan": ("forklift.konveyor.io/v1beta1", plan | {"targetNamespace": "elsewhere", "vms": []}),
    }[kind]
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}
