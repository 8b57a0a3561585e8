import pytest


@pytest.fixture(autouse=True)
def fresh_cluster(cluster):
    cluster.start("kubernetes")
