"""Whatever befalls nodes, guests or vCenter, things come to a definite end. The explorer supplies the trouble.

These ask little themselves: the bundles' invariants judge every write, and the state that the cluster rests in.
"""

import pytest

from e2e.guests import running

POD_TROUBLE = ["pod-deletion", "pod-force-deletion", "image-pull-failure", "no-node-fits", "no-container-statuses"]
GUEST_TROUBLE = ["launcher-crash", "compute-crash", "guest-crash", "guest-shutdown", "ignored-shutdown"]
TRANSFER_TROUBLE = ["failed-transfer", "endless-transfer", "lingering-launcher"]
NODE_TROUBLE = [*POD_TROUBLE, *GUEST_TROUBLE, *TRANSFER_TROUBLE, "node-death", "long-delay"]
IMPORT_TROUBLE = ["vcenter-outage", "copy-error", "transfer-canceled", "source-vm-removed", "long-delay"]
LONG_MISHAPS = "a mishap lasts ten minutes, which only virtual time can skip"

pytestmark = pytest.mark.kvtest_needs("own-controllers")


@pytest.mark.kvtest_explore(10, also=NODE_TROUBLE)
def test_a_migration_always_ends(cluster, make):
    cluster.start("kubevirt", admission_refusals=False).need_our_controllers(LONG_MISHAPS)
    vmi = cluster.create(make.vmi(eviction_strategy="LiveMigrate"))
    cluster.wait_for(vmi, lambda vmi: vmi.status.phase == "Running" or vmi.final)

    migration = cluster.create(make.migration(vmi))

    cluster.wait_for(migration, lambda migration: migration.final and not migration.metadata.finalizers)


@pytest.mark.kvtest_needs("whole-cluster")
@pytest.mark.kvtest_explore(10, also=NODE_TROUBLE)
def test_a_vm_always_ends_up_running_off_a_drained_node(cluster, make):
    cluster.start("kubevirt").need_our_controllers(LONG_MISHAPS)
    vm = cluster.create(make.vm(make.vmi(eviction_strategy="LiveMigrate")))
    node = running(cluster, vm).status.node_name

    cluster.kubernetes.drain(node)

    cluster.wait_until(lambda: running(cluster, vm).status.node_name != node)


@pytest.mark.kvtest_explore(10, also=IMPORT_TROUBLE)
def test_an_import_always_ends_and_copies_no_disk_twice(cluster, make):
    imports = cluster.start("vm-import")
    cluster.kubevirt.need_our_controllers(LONG_MISHAPS)
    source = cluster.create(make.import_source(cluster.create(make.vcenter("web"))))
    task = cluster.create(make.import_task(source, "vm-1", storage_class=cluster.create(make.storage_class())))

    task = cluster.wait_for(task, lambda task: task.status.terminal)

    assert bool(cluster.list("VMInstance")) == (task.status.phase == "Succeeded")
    assert imports.times_copied("vm-1") in ([0], [1])
