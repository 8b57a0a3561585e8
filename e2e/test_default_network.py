"""A guest that says nothing of networks is put on the pod's."""

import pytest

pytestmark = pytest.mark.kvtest_needs("own-controllers", "fake-server")

POD = [{"name": "own", "pod": {}}]
NIC = [{"name": "own", "masquerade": {}}]


@pytest.mark.parametrize(
    ("networks", "devices", "expected"),
    [
        (None, {}, (["default"], ["default"])),
        (None, {"autoattachPodInterface": False}, ([], [])),
        (POD, {}, (["own"], [])),
        (None, {"interfaces": NIC}, ([], ["own"])),
    ],
    ids=["silent", "opted out", "only a network", "only an interface"],
)
def test_the_default_replaces_nothing_that_the_guest_asks_for(cluster, make, networks, devices, expected):
    cluster.start("kubevirt", admission_refusals=False)
    asked = {"networks": networks, "domain": {"devices": {"interfaces": None} | devices}}

    spec = cluster.create(make.vmi(spec=asked)).spec

    assert ([each.name for each in spec.networks], [each.name for each in spec.domain.devices.interfaces]) == expected
