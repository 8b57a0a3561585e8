import pytest

from e2e.guests import start


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def vmi(cluster, make, kubevirt):
    return start(cluster, make.vmi(eviction_strategy="LiveMigrate"))[0]
