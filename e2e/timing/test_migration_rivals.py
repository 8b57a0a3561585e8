"""With admission's refusals off, a second migration or a stranger can get at a VMI that is with the nodes."""

import pytest

from e2e.guests import start

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes")


@pytest.fixture
def migration(cluster, make):
    kubevirt = cluster.start("kubevirt", admission_refusals=False)
    [vmi] = start(cluster, make.vmi())
    kubevirt.hold_handler(vmi, before="prepare-target")
    return cluster.wait_for(cluster.create(make.migration(vmi)), phase="PreparingTarget")


def test_a_migration_that_comes_after_the_hand_off_of_another_fails(cluster, make, migration):
    late = cluster.wait_for(cluster.create(make.migration(migration.spec.vmi_name)), phase="Failed")

    assert late.status.phases == ["Failed"]
    assert cluster.get(migration).status.phase == "PreparingTarget"


@pytest.mark.parametrize("state", [None, {"migrationUid": "another"}], ids=["cleared", "taken over"])
def test_a_migration_fails_when_it_loses_its_state(cluster, migration, state):
    cluster.patch(cluster.get("vmi", migration.spec.vmi_name), {"status": {"migrationState": state}})

    assert cluster.wait_for(migration, phase="Failed").status.phases[-2] == "PreparingTarget"
