"""A vCenter with three VMs, and all that can happen while they are imported.

Besides the bundle's invariants, it holds the controllers to what only the scenario knows: an import fails only for a
reason that some action has given it.
"""

from collections import defaultdict
from typing import get_args

from kvcontrollers.api.vsphere import InventoryFault

VMS = [{"id": "vm-1", "name": "web", "disks": 2}, {"id": "vm-2", "name": "db", "nics": 2}, {"id": "1", "name": "1st"}]
IDS = [vm["id"] for vm in VMS]
OUTPUTS = {"vm-1": "web", "vm-2": "db", "1": "vm-1st"}
TASKS = ["shop", "shop-vm"]
"""The Plan of the first for `vm-1` has the same name as that of the second for `1`."""
REQUESTS = [["vm-1"], ["vm-2"], ["1"], ["vm-2", "vm-1"], ["vm-2", "1"], ["vm-9", "vm-2"]]
PROPAGATIONS = ["Background", "Foreground"]
HARMLESS_QUIRKS = ["renamed-steps", "no-completed-phase", "no-completed-time", "keeps-data-volumes", "plan-name-label"]
HARMFUL_QUIRKS = ["no-vm", "no-volumes", "unbound-claim"]
NEIGHBOURS = ["forklift-maps", "forklift-plans", "forklift-migrations", "cdi", "volume-binder", "garbage-collector"]


class Importing:
    def __init__(self, cluster, make):
        self.cluster, self.make = cluster, make
        self.imports = cluster.start("vm-import", copy_seconds=20)
        self.vcenter = cluster.create(make.vcenter(*VMS))
        self.source = make.import_source(self.vcenter, name="vsphere")
        self.requested = set()
        self.causes = defaultdict(set, {"vm-9": {"VMNotFound"}})
        """By a VM's id, the reasons for which its import may fail."""
        self.has_class_trouble = self.lacks_forklift = False
        cluster.create(make.storage_class(name="fast", default=True))
        cluster.create(self.source)
        cluster.invariant(self.nothing_fails_without_cause, after="VMImportTask")

    def nothing_fails_without_cause(self, world):
        if task := world.new:
            for vm in task.status.vms:
                assert vm.phase != "Failed" or vm.reason in self.causes[vm.id], f"{vm.id}: {vm.reason}: {vm.message}"
            if task.status.phase == "Failed" and not any(vm.phase == "Failed" for vm in task.status.vms):
                assert self.has_class_trouble, f"{task}: {task.status.message}"

    def lift_every_obstacle(self):
        if self.lacks_forklift:
            self.imports.install_forklift()
        for target in (self.vcenter, *IDS):
            self.imports.mend(target)
        self.cluster.wait_until(lambda: not any(each.deleting for each in self.cluster.list("VMImportSource")))
        self.cluster.apply(self.source)

    def tasks(self):
        return self.cluster.list("VMImportTask")

    def wanted(self):
        """The ids of the VMs that are being imported."""
        unfinished = (vm.id for task in self.tasks() for vm in task.spec.vms if not task.status.vm(vm.id).terminal)
        return [vm_id for vm_id in unfinished if vm_id in IDS]

    def allow(self, vm_id, *reasons):
        self.causes[vm_id].update(reasons)
        return vm_id

    def allow_all(self, *reasons):
        for vm_id in IDS:
            self.allow(vm_id, *reasons)

    def request(self, ids):
        """A second import meets what the first has left."""
        for vm_id in self.requested.intersection(ids):
            self.allow(vm_id, "OutputExists", "PlanRejected", "TransferFailed")
        self.requested.update(ids)

    # Users

    def create_task(self, pick):
        name = pick(name for name in TASKS if name not in [task.name for task in self.tasks()])
        ids, naming = pick(REQUESTS), pick(["named", "unnamed"])
        self.request(ids)
        vms = [{"id": each, "name": OUTPUTS.get(each, "lost")} if naming == "named" else each for each in ids]
        self.cluster.create(self.make.import_task(self.source, *vms, name=name, storage_class=pick(["fast", ""])))

    def delete_task(self, pick):
        self.cluster.delete(pick(self.tasks()), propagation=pick(PROPAGATIONS))

    def recreate_task(self, pick):
        task = pick(self.tasks())
        self.request([vm.id for vm in task.spec.vms])
        self.cluster.faults.recreate(task)

    def take_an_output_name(self, pick):
        output = OUTPUTS[self.allow(pick(self.wanted()), "OutputExists")]
        kind = pick(["VMInstance", "VMDisk"])
        name = output if kind == "VMInstance" else f"{output}-disk-{pick([0, 1])}"
        self.cluster.create({"apiVersion": "apps.cozystack.io/v1alpha1", "kind": kind, "metadata": {"name": name}})

    def create_source(self):
        self.cluster.create(self.source)

    def delete_source(self, pick):
        source = pick(self.cluster.list("VMImportSource"))
        self.allow_all("TransferFailed")
        self.cluster.delete(source, propagation=pick(PROPAGATIONS))

    def recreate_source(self, pick):
        source = pick(self.cluster.list("VMImportSource"))
        self.allow_all("TransferFailed")
        self.cluster.faults.recreate(source)

    def change_password(self, pick):
        source = pick(self.cluster.list("VMImportSource"))
        right = self.vcenter.spec.password
        password = "last-year-2025" if source.spec.credentials.password == right else right
        self.cluster.patch(source, {"spec": {"credentials": {"password": password}}})

    def change_url(self, pick):
        source = pick(self.cluster.list("VMImportSource"))
        self.allow_all("TransferFailed")
        right = self.vcenter.spec.url
        self.cluster.patch(
            source, {"spec": {"url": "https://old.example.com/sdk" if source.spec.url == right else right}}
        )

    def cancel_transfer(self, pick):
        run = pick(run for run in self.cluster.list("Migration") if run.status.is_true("Running") and run.status.vms)
        self.cluster.patch(run, {"spec": {"cancel": [{"id": self.allow(run.status.vms[0].id, "TransferFailed")}]}})

    # The administrator

    def add_default_class(self, pick):
        mode = pick(["Immediate", "WaitForFirstConsumer"])
        self.has_class_trouble |= mode != "Immediate"
        self.cluster.create(self.make.storage_class(default=True, binding_mode=mode))

    def restart_controllers(self):
        self.cluster.faults.restart("import-task-controller")

    def stall_a_neighbour(self, pick):
        self.cluster.faults.stall(pick(NEIGHBOURS), seconds=45)

    # Bad luck

    def disconnect(self):
        self.imports.disconnect(self.vcenter, seconds=45)

    def break_inventory(self, pick):
        self.imports.break_inventory(pick([self.vcenter, *self.wanted()]), pick(get_args(InventoryFault)))

    def rotate_secrets(self, pick):
        pick([self.imports.rotate_token, self.imports.rotate_authority])()

    def hold_up(self, pick):
        pick([self.imports.stall_copy, self.imports.hold_plan])(pick(self.wanted()))

    def fail_copy(self, pick):
        self.imports.fail_copy(self.allow(pick(self.wanted()), "TransferFailed"))

    def reject_plan(self, pick):
        self.imports.reject_plan(self.allow(pick(self.wanted()), "PlanRejected"))

    def remove_vm(self, pick):
        self.imports.remove_vm(self.allow(pick(self.wanted()), "VMNotFound"))

    def vary_forklift(self, pick):
        vm_id, quirk = pick(self.wanted()), pick([*HARMLESS_QUIRKS, *HARMFUL_QUIRKS])
        if quirk in HARMFUL_QUIRKS:
            self.allow(vm_id, "TransferFailed")
        self.imports.vary_forklift(vm_id, quirk)

    def mend(self, pick):
        self.imports.mend(pick([self.vcenter, *self.wanted()]))
