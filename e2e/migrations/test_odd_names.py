"""Without admission, a migration can name anything at all as its guest."""

import pytest

pytestmark = pytest.mark.kvtest_needs("own-controllers", "fake-server", "virtual-clock")


@pytest.fixture
def kubevirt(cluster):
    return cluster.start("kubevirt", admission_refusals=False, admission_defaults=False)


@pytest.mark.parametrize("name", ["", "..", "missing", "guest/status", "%67uest"])
def test_a_migration_that_names_no_guest_is_deleted(cluster, make, kubevirt, name):
    cluster.create(make.vmi(name="guest"))

    migration = cluster.create(make.migration(name))

    cluster.wait_for(migration, "gone")
