import pytest

from kvcontrollers.testing.kubevirt.admission.decoding import same_spec


def at(path, value):
    """A VMI with one field. `[]` after a name makes it a list of one."""
    for name in reversed(path.split(".")):
        value = {name.removesuffix("[]"): [value] if name.endswith("[]") else value}
    return {"spec": value}


def beside_its_absence(path, value):
    parent = path.rpartition(".")[0]
    return at(path, value), at(parent, {}) if parent else {"spec": {}}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("domain.resources", {}),
        ("domain.resources", {"requests": {}, "limits": None, "overcommitGuestOverhead": False}),
        ("domain.features.acpi", {}),
        ("domain.cpu", None),
        ("domain.cpu.cores", 0),
        ("domain.cpu.model", ""),
        ("domain.devices.gpus", []),
        ("domain.devices.disks[].disk.readonly", False),
        ("volumes[].hostDisk.capacity", "0"),
        ("tolerations[].value", ""),
        ("nodeSelector", {}),
        ("addedNodeSelector", {}),
    ],
)
def test_what_go_cannot_tell_from_nothing(path, value):
    assert same_spec(*beside_its_absence(path, value))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("domain.devices.rng", {}),
        ("domain.devices.interfaces[].masquerade", {}),
        ("domain.firmware.acpi", {}),
        ("domain.features", {"acpi": {}}),
        ("domain.features.acpi.enabled", False),
        ("domain.devices.autoattachPodInterface", False),
        ("domain.devices.disks[].cdrom.readonly", False),
        ("domain.memory.guest", "0"),
        ("domain.resources.requests.cpu", "0"),
        ("terminationGracePeriodSeconds", 0),
        ("nodeSelector.rack", ""),
        ("tolerations", [{}]),
        ("hostname", "db"),
    ],
)
def test_what_it_can(path, value):
    assert not same_spec(*beside_its_absence(path, value))


@pytest.mark.parametrize(
    ("path", "one", "other", "same"),
    [
        ("domain.memory.guest", "1024Mi", "1Gi", True),
        ("domain.memory.guest", "1G", "1Gi", False),
        ("domain.resources.limits.cpu", 1, "1000m", True),
        ("volumes[].emptyDisk.capacity", "2048Mi", "2Gi", True),
        ("volumes[].emptyDisk.capacity", "lots", "more", False),
        ("nodeSelector.guest", "1000m", "1", False),
    ],
)
def test_quantities_are_compared_by_amount(path, one, other, same):
    assert same_spec(at(path, one), at(path, other)) == same
