import pytest

from tests.clients.samples import WIDGET_CRD, widget


@pytest.fixture
def gear(cluster):
    cluster.apply(WIDGET_CRD)
    return cluster.create(widget("gear"))
