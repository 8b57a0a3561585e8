import pytest

from kvtest import UsageError
from kvtest.api.kubevirt import Label

STEPS = ["prepare-target", "start-transfer", "finish-transfer", "switch-node", "complete", "clean-up"]


@pytest.fixture
def kubevirt(cluster):
    cluster.need("simulated-nodes")
    return cluster.start("kubevirt")


@pytest.fixture
def boot(cluster, kubevirt, make):
    return lambda **options: cluster.wait_for(cluster.create(make.vmi(**options)), phase="Running", condition="Ready")


@pytest.fixture
def vmi(boot):
    return boot()


@pytest.fixture
def migrate(cluster, make, vmi):
    return lambda: cluster.create(make.migration(vmi))


def steps_taken(vmi):
    state = vmi.status.migration_state
    marks = (state.target_node_address, state.start_timestamp, state.target_node_domain_detected, state.end_timestamp)
    return sum(map(bool, (*marks, state.completed, Label.MIGRATION_TARGET_NODE not in vmi.labels)))


def test_a_guest_starts_migratable(cluster, vmi):
    assert (vmi.migratable, vmi.status.selinux_context) == (True, "none")
    cluster.events.expect("Normal Started", on=vmi)


def test_a_guest_that_cannot_move_stays_although_its_migration_came_early(cluster, kubevirt, make):
    with cluster.kubernetes.keep_pending() as pending:
        vmi = cluster.create(make.vmi(migratable=False))
        migration = cluster.create(make.migration(vmi))
        cluster.wait_until(lambda: pending.reached)

    cluster.wait_for(migration, phase="Failed")

    status = cluster.get(vmi).status
    assert (status.phase, status.node_name) == ("Running", status.migration_state.source_node)
    assert "does not use masquerade" in status.migration_state.failure_reason


def disk(**source):
    return {"spec": {"volumes": [{"name": "disk0", **source}]}}


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"migratable": False}, "InterfaceNotLiveMigratable"),
        (disk(hostDisk={"path": "/disk", "type": "Disk"}), "DisksNotLiveMigratable"),
        (disk(hostDisk={"path": "/disk", "type": "Disk", "shared": True}), ""),
        (disk(persistentVolumeClaim={"claimName": "readwriteonce"}), "DisksNotLiveMigratable"),
        (disk(persistentVolumeClaim={"claimName": "readwritemany"}), ""),
        (
            {"spec": {"domain": {"devices": {"gpus": [{"name": "gpu", "deviceName": "example.com/gpu"}]}}}},
            "HostDeviceNotLiveMigratable",
        ),
    ],
)
def test_what_ties_a_guest_to_its_node(cluster, make, boot, options, reason):
    cluster.create(make.storage_class(default=True))
    for mode in ("ReadWriteOnce", "ReadWriteMany"):
        spec = {"accessModes": [mode], "resources": {"requests": {"storage": "1Gi"}}}
        cluster.create(
            {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": mode.lower()}, "spec": spec}
        )

    vmi = boot(**options)

    assert (vmi.migratable, vmi.status.condition("LiveMigratable").reason) == (not reason, reason)


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({}, "BlockMigration"),
        ({"spec": {"domain": {"devices": {"disks": [{"name": "disk0", "cdrom": {}}]}}}}, "LiveMigration"),
        (disk(hostDisk={"path": "/disk", "type": "Disk"}), "BlockMigration"),
        (disk(hostDisk={"path": "/disk", "type": "Disk", "shared": True}), "LiveMigration"),
    ],
)
def test_a_guest_says_whether_its_disks_would_be_copied(boot, options, method):
    assert boot(**options).status.migration_method == method


@pytest.mark.parametrize(
    ("verb", "phase", "event"), [("crash_guest", "Failed", "Warning"), ("shut_down_guest", "Succeeded", "Normal")]
)
def test_a_guest_stops_and_then_its_launcher(cluster, kubevirt, vmi, verb, phase, event):
    getattr(kubevirt, verb)(vmi)

    cluster.wait_for(vmi, phase=phase)
    cluster.events.expect(f"{event} Stopped", on=vmi)
    cluster.wait_until(lambda: all(pod.finished for pod in cluster.list("Pod")))


def test_a_deleted_launcher_waits_for_its_guest(cluster, kubevirt, vmi):
    launcher = kubevirt.launcher_pod(vmi)

    with kubevirt.hold_handler(vmi, before="stop-guest") as hold:
        cluster.delete(launcher)
        cluster.wait_until(lambda: hold.reached)
        cluster.settle()
        assert cluster.get(launcher).status.phase == "Running"

    cluster.wait_for(vmi, phase="Succeeded")
    cluster.wait_for(launcher, "gone")


@pytest.mark.parametrize(("acpi", "phase"), [(True, "Failed"), (False, "Succeeded")])
def test_a_guest_that_ignores_shutdown_is_killed_when_its_grace_ends(cluster, kubevirt, boot, acpi, phase):
    cluster.need("virtual-clock")
    vmi = boot(grace_period=45, spec={"domain": {"features": {"acpi": {"enabled": acpi}}}})
    kubevirt.ignore_shutdown(vmi)

    cluster.delete(kubevirt.launcher_pod(vmi))

    cluster.wait_for(vmi, phase=phase)
    assert cluster.clock.elapsed == 45


def test_a_launcher_that_dies_before_the_guest_starts_fails_it(cluster, kubevirt, make):
    kubevirt.hold_handler(before="start-guest")
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Scheduled")

    cluster.kubernetes.crash(vmi)

    assert "Running" not in cluster.wait_for(vmi, phase="Failed").status.phases


def test_compute_can_end_while_the_pod_says_running(cluster, kubevirt, vmi):
    launcher = kubevirt.launcher_pod(vmi)

    with cluster.pause("virt-handler"), kubevirt.crash_compute(launcher):
        cluster.wait_for(launcher, lambda pod: pod.status.container("compute").state.terminated, phase="Running")

    cluster.wait_for(vmi, phase="Failed")


def test_a_guest_is_lost_with_its_node(cluster, vmi):
    cluster.kubernetes.kill_node(vmi.status.node_name)

    cluster.wait_for(vmi, phase="Failed")
    cluster.events.expect_none("Warning Stopped", on=vmi)


@pytest.mark.parametrize("step", STEPS)
def test_a_migration_can_be_held_before_each_step(cluster, kubevirt, vmi, migrate, step):
    source = kubevirt.launcher_pod(vmi)

    with kubevirt.hold_handler(vmi, before=step) as hold:
        migration = migrate()
        cluster.wait_until(lambda: hold.reached)
        assert steps_taken(cluster.get(vmi)) == STEPS.index(step)

    cluster.wait_for(migration, phase="Succeeded")
    moved = cluster.wait_for(vmi, lambda vmi: steps_taken(vmi) == len(STEPS))
    assert moved.status.node_name == moved.labels[Label.NODE_NAME] == kubevirt.target_pod(migration).spec.node_name
    cluster.wait_for(source, phase="Succeeded")


def test_only_the_transfer_takes_time(cluster, migrate):
    cluster.need("virtual-clock")

    cluster.wait_for(migrate(), phase="Succeeded")

    assert cluster.clock.elapsed == 3


def test_a_failed_transfer_leaves_the_guest_where_it_was(cluster, kubevirt, vmi, migrate):
    kubevirt.fail_transfer(vmi, reason="no route", times=1)

    migration = cluster.wait_for(migrate(), phase="Failed")

    cluster.wait_for(kubevirt.target_pod(migration), phase="Succeeded")
    after = cluster.get(vmi)
    assert (after.status.phase, after.status.node_name) == ("Running", vmi.status.node_name)
    assert after.status.migration_state.failure_reason == "no route"
    cluster.wait_for(migrate(), phase="Succeeded")


def test_the_source_notices_a_lost_target(cluster, kubevirt, vmi, migrate):
    kubevirt.hold_transfer(vmi)
    migration = cluster.wait_for(migrate(), phase="Running")

    with cluster.pause("migration-controller"):
        cluster.kubernetes.crash(migration)
        cluster.wait_for(vmi, {"status": {"migrationState": {"failed": True, "completed": True}}}, phase="Running")

    cluster.events.expect("Warning Migrated", on=vmi)


def test_an_abort_takes_two_steps(cluster, kubevirt, vmi, migrate):
    kubevirt.hold_transfer(vmi)
    migration = cluster.wait_for(migrate(), phase="Running")

    with kubevirt.hold_handler(vmi, before="finish-abort"):
        cluster.delete(migration)
        cluster.wait_for(vmi, {"status": {"migrationState": {"abortStatus": "Aborting"}}})

    cluster.wait_for(vmi, {"status": {"migrationState": {"abortStatus": "Succeeded", "failed": True}}})


def test_an_abort_after_the_transfer_comes_too_late(cluster, kubevirt, vmi, migrate):
    with kubevirt.hold_handler(vmi, before="switch-node") as hold:
        migration = migrate()
        cluster.wait_until(lambda: hold.reached)
        cluster.delete(migration)
        cluster.wait_for(vmi, lambda vmi: vmi.status.migration_state.abort_requested)

    state = cluster.wait_for(vmi, lambda vmi: vmi.status.migration_state.completed).status.migration_state
    assert (state.failed, state.abort_status) == (False, "")


def test_the_source_can_linger(cluster, kubevirt, vmi, migrate):
    source = kubevirt.launcher_pod(vmi)

    with kubevirt.linger(vmi) as lingering:
        migrate()
        cluster.wait_until(lambda: lingering.reached)
        cluster.settle()
        assert cluster.get(source).status.phase == "Running"

    cluster.wait_for(source, phase="Succeeded")


@pytest.mark.parametrize(("fails", "left"), [(False, {}), (True, {"HotMemoryChange": "False"})])
def test_a_migration_settles_hot_plugs(cluster, make, fails, left):
    cluster.need("simulated-nodes", "own-controllers")
    kubevirt = cluster.start("kubevirt", admission_refusals=False)
    vmi = cluster.wait_for(cluster.create(make.vmi()), condition="Ready")
    if fails:
        kubevirt.fail_memory_hotplug(vmi)

    with kubevirt.hold_transfer(vmi):
        migration = cluster.wait_for(cluster.create(make.migration(vmi)), phase="Running")
        hot = [{"type": type, "status": "True"} for type in ("HotVCPUChange", "HotMemoryChange")]
        cluster.patch(vmi, [{"op": "add", "path": "/status/conditions/-", "value": each} for each in hot])

    cluster.wait_for(migration, phase="Succeeded")
    assert {each.type: each.status for each in cluster.get(vmi).status.conditions if "Hot" in each.type} == left


def test_a_mistyped_step_gets_the_nearest(kubevirt):
    with pytest.raises(UsageError, match=r"no step 'switch_node'\. Did you mean 'switch-node'"):
        kubevirt.hold_handler(before="switch_node")


def test_a_guest_whose_launcher_is_seen_being_force_deleted_does_not_shut_down_cleanly(cluster, make):
    cluster.start("kubevirt")
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")
    launcher = cluster.patch(cluster.list("Pod")[0], {"metadata": {"finalizers": ["example.com/in-sight"]}})

    with cluster.pause("kubelet"):
        cluster.delete(launcher, grace_period=0)
        cluster.settle()

        assert cluster.get(vmi).status.phase != "Succeeded"
