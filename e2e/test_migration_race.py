"""Admission's check is not atomic, so two migrations of one VMI can both get in."""

import pytest

from kvtest.api.kubevirt import Label


@pytest.mark.kvtest_needs("own-controllers")
def test_two_migrations_of_one_vmi_never_have_targets_at_once(cluster, make):
    cluster.start("kubevirt", admission_refusals=False)
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")

    @cluster.invariant(after="Pod")
    def at_most_a_source_and_a_target(world):
        pods = world.list("Pod", vmi.namespace, labels=f"{Label.CREATED_BY}={vmi.uid}")
        return sum(not pod.finished for pod in pods) <= 2

    with cluster.pause("virt-controller"):
        migrations = [cluster.create(make.migration(vmi)) for _ in range(2)]

    ends = [cluster.wait_for(migration, lambda migration: migration.final) for migration in migrations]
    assert "Succeeded" in [migration.status.phase for migration in ends]
    assert all(end.status.phase == "Succeeded" or end.status.phases == ["Failed"] for end in ends)
    cluster.wait_for(vmi, phase="Running", condition="Ready")
