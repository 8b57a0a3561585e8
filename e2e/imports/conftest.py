import pytest

from e2e.imports.site import Site


@pytest.fixture
def site(cluster, make):
    return Site(cluster, make)
