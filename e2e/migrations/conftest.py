import pytest

from e2e.guests import start


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    """Admission refuses nothing, so that a scenario can start a rival, or write what only a node would."""
    return cluster.start("kubevirt", admission_refusals=False)


@pytest.fixture
def vmi(cluster, make, kubevirt):
    return start(cluster, make.vmi())[0]
