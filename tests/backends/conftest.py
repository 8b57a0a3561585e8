import pytest

from kvtest import Cluster
from kvtest.backends.apiserver import binaries
from kvtest.plugin import backends, options


@pytest.fixture(scope="session")
def real_binaries(pytestconfig):
    """Tests that start real servers run under `make test-real` only, so that `make test` stays quick."""
    if options.value(pytestconfig, "backend") != "apiserver":
        pytest.skip("needs real binaries: run with --kvtest-backend=apiserver")
    return binaries.find(options.versions(pytestconfig)[-1], options.paths(pytestconfig, "assets"))


@pytest.fixture
def open_cluster(pytestconfig, real_binaries):
    """Opens one cluster after another on this process's real server, as successive tests would."""
    return lambda: Cluster(backends.provider(pytestconfig).open(real_binaries.k8s))


@pytest.fixture
def real(open_cluster):
    with open_cluster() as cluster:
        yield cluster
