import pytest


class Import:
    """A running bundle with a vCenter of two VMs, `web` and `db`, and a source that is ready."""

    def __init__(self, cluster, make):
        self._cluster, self._make = cluster, make
        self.verbs = cluster.start("vm-import")
        self.storage_class = cluster.create(make.storage_class(name="fast"))
        self.vcenter = cluster.create(make.vcenter("web", "db"))
        self.source = cluster.wait_for(cluster.create(make.import_source(self.vcenter, name="lab")), condition="Ready")

    def start(self, *vms, name="move"):
        return self._cluster.create(self._make.import_task("lab", *vms or ["vm-1"], name=name, storage_class="fast"))

    def half_copied(self, *vms):
        self.verbs.stall_copy("vm-1", at=50)
        return self._cluster.wait_for(self.start(*vms), lambda task: task.status.vm("vm-1").progress == 50)

    def finish(self, task=None):
        return self._cluster.wait_for(task or self.start(), lambda task: task.status.terminal)


@pytest.fixture
def lab(cluster, make):
    cluster.need("virtual-clock")
    return Import(cluster, make)
