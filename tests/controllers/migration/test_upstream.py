"""Held against KubeVirt's own CRDs, examples and recorded runs."""

import pytest

from kvtest.api.kubevirt import Label
from tests.controllers.traces import phases_in_run, phases_in_trace

pytestmark = pytest.mark.kvtest_needs("fake-server")


def succeed(cluster, migration):
    cluster.wait_for(migration, phase="Succeeded")


def abort_early(cluster, migration):
    with cluster.kubernetes.keep_pending(Label.MIGRATION_UID):
        cluster.delete(cluster.wait_for(migration, phase="Scheduling"))
        cluster.settle()


def abort(cluster, migration):
    with cluster.kubevirt.hold_transfer():
        cluster.delete(cluster.wait_for(migration, phase="Running"))
        cluster.settle()


def delete_the_target_early(cluster, migration):
    with cluster.kubevirt.hold_handler(before="prepare-target"):
        cluster.delete(cluster.kubevirt.target_pod(cluster.wait_for(migration, phase="PreparingTarget")))
        cluster.wait_for(migration, phase="Failed")


def crash_the_target(cluster, migration):
    with cluster.kubevirt.hold_transfer():
        cluster.kubernetes.crash(cluster.kubevirt.target_pod(cluster.wait_for(migration, phase="Running")))
        cluster.wait_for(migration, phase="Failed")


STORIES = {
    "migration-success": succeed,
    "migration-abort-early": abort_early,
    "migration-abort": abort,
    "migration-target-pod-deleted-early": delete_the_target_early,
    "migration-target-pod-dies": crash_the_target,
}


@pytest.mark.parametrize("trace", STORIES)
def test_a_migration_goes_as_recorded(cluster, make, shared, trace):
    cluster.start("kubevirt")
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")
    migration = cluster.create(make.migration(vmi))

    STORIES[trace](cluster, migration)
    cluster.clock.advance(minutes=5)

    assert phases_in_run(cluster, migration) == phases_in_trace(shared, trace, "Migration")
    assert phases_in_run(cluster, vmi) == vmi.status.phases + phases_in_trace(shared, trace, "VMI")


@pytest.mark.filterwarnings("ignore:.*spec.misspelt:kvtest.KvtestWarning")
def test_upstreams_crds_prune_nothing_that_we_write(cluster, make, shared):
    cluster.apply(shared / "upstream/crds/kubevirt")
    cluster.start("kubevirt")
    cluster.create(make.vmi(migratable=False, cores=2, node_selector={"example.com/rack": "nowhere"}))
    for story in STORIES.values():
        vmi = cluster.wait_for(cluster.create(make.vmi(eviction_strategy="LiveMigrate")), phase="Running")
        story(cluster, cluster.create(make.migration(vmi)))
        cluster.delete(vmi)
        cluster.wait_for(vmi, "gone")
    assert not pruned(cluster)

    cluster.create(make.vmi(spec={"misspelt": True}))

    assert pruned(cluster) == ['unknown field "spec.misspelt"']


def pruned(cluster):
    return [warning for write in cluster.timeline.writes for warning in write.warnings if "unknown field" in warning]
