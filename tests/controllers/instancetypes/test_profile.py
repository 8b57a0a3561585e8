import pytest

from kvcontrollers.api.instancetype import VirtualMachineClusterInstancetype, VirtualMachineClusterPreference
from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.instancetypes.profile import Profile
from kvcontrollers.instancetypes.references import INSTANCETYPE, PREFERENCE
from kvcontrollers.instancetypes.sizing import topology
from kvcontrollers.vm.controller import vmi_from_template
from kvtest.api.kubevirt import VirtualMachine

SMALL = {"cpu": {"guest": 1}, "memory": {"guest": "1Gi"}}


def profile(instancetype=None, preference=None, annotations=None, **spec):
    template = {"metadata": {"annotations": annotations or {}}, "spec": spec}
    sources = {PREFERENCE: VirtualMachineClusterPreference(spec=preference or {})}
    if instancetype:
        sources[INSTANCETYPE] = VirtualMachineClusterInstancetype(spec=SMALL | instancetype)
    return Profile(VirtualMachine(spec={"template": template}), sources)


def guest(profile):
    vmi = vmi_from_template(profile.vm)
    profile.apply(vmi, ClusterConfiguration())
    return vmi


@pytest.mark.parametrize(
    ("vcpus", "cpu", "expected"),
    [
        (8, {}, (8, 1, 1)),
        (8, {"preferredCPUTopology": "any"}, (8, 1, 1)),
        (8, {"preferredCPUTopology": "preferThreads"}, (1, 1, 8)),
        (1, {"preferredCPUTopology": "spread"}, (1, 1, 1)),
        (8, {"preferredCPUTopology": "spread", "spreadOptions": {"ratio": 4}}, (2, 4, 1)),
        (8, {"preferredCPUTopology": "spread", "spreadOptions": {"across": "CoresThreads"}}, (1, 4, 2)),
        (8, {"preferredCPUTopology": "spread", "spreadOptions": {"across": "SocketsCoresThreads"}}, (2, 2, 2)),
    ],
)
def test_sockets_cores_and_threads(vcpus, cpu, expected):
    assert tuple(topology(vcpus, {"cpu": cpu}).values()) == expected


def test_overcommitted_memory_is_requested_in_part():
    domain = guest(profile({"memory": {"guest": "1Gi", "overcommitPercent": 25}})).spec.domain

    assert (domain.memory.guest, domain.resources.requests) == ("1Gi", {"memory": "768Mi"})


@pytest.mark.parametrize(("matcher", "name"), [({"name": "small"}, "small"), ({"revisionName": "copy"}, "")])
def test_a_guest_is_annotated_with_the_name_that_its_vm_gives(matcher, name):
    vm = VirtualMachine(spec={"instancetype": matcher})

    assert INSTANCETYPE.annotations(vm) == {"kubevirt.io/cluster-instancetype-name": name}


def test_only_what_both_set_is_a_conflict():
    sized = {"nodeSelector": {"a": "b"}, "annotations": {"same": "1", "other": "1"}}

    found = profile(sized, None, {"same": "1", "other": "2"}, nodeSelector={"c": "d"}, schedulerName="mine").conflicts()

    assert found == ["spec.template.spec.nodeSelector", "annotations.other"]


@pytest.mark.parametrize(
    ("preference", "domain", "expected"),
    [
        ({"machine": {"preferredMachineType": "q35"}}, {"machine": {"type": "pc"}}, {"machine": {"type": "pc"}}),
        (
            {"features": {"preferredAcpi": {"enabled": False}, "preferredHyperv": {"vapic": {}}}},
            {"features": {"acpi": {"enabled": True}}},
            {"features": {"acpi": {"enabled": False}, "hyperv": {"vapic": {}}}},
        ),
        ({"clock": {"preferredClockOffset": {"utc": {}}}}, {}, {"clock": {"utc": {}}}),
        ({"clock": {"preferredClockOffset": {"utc": {}}}}, *2 * [{"clock": {"timezone": "Europe/Riga"}}]),
        (
            {"cpu": {"preferredCPUFeatures": [{"name": "a", "policy": "require"}, {"name": "b"}]}},
            {"cpu": {"features": [{"name": "a"}]}},
            {"cpu": {"features": [{"name": "a"}, {"name": "b"}]}},
        ),
        (
            {"firmware": {"preferredUseBios": True, "preferredUseBiosSerial": True}},
            {},
            {"firmware": {"bootloader": {"bios": {"useSerial": True}}}},
        ),
        ({"firmware": {"preferredEfi": {}}}, {}, {"firmware": {"bootloader": {"efi": {}}}}),
        ({"firmware": {"preferredEfi": {}}}, *2 * [{"firmware": {"bootloader": {"bios": {}}}}]),
        (
            {"firmware": {"preferredUseEfi": True, "preferredUseSecureBoot": False}},
            {},
            {"firmware": {"bootloader": {"efi": {"secureBoot": False}}}},
        ),
    ],
)
def test_a_preference_fills_in_the_domain(preference, domain, expected):
    filled = guest(profile(None, preference, domain=domain)).spec.domain.raw

    assert {name: value for name, value in filled.items() if name != "devices"} == expected


def test_a_preference_fits_each_device():
    wishes = {
        "preferredDiskBus": "virtio",
        "preferredCdromBus": "sata",
        "preferredDiskDedicatedIoThread": True,
        "preferredInterfaceMasquerade": {},
        "preferredInputBus": "usb",
        "preferredSoundModel": "ac97",
        "preferredPanicDeviceModel": "isa",
    }
    devices = {
        "disks": [{"name": "a"}, {"name": "b", "disk": {"bus": "scsi"}}, {"name": "c", "cdrom": {}}],
        "interfaces": [{"name": "pod"}, {"name": "other"}],
        "inputs": [{"name": "tablet"}],
        "sound": {"name": "card"},
    }
    networks = [{"name": "pod", "pod": {}}, {"name": "other", "multus": {}}]

    vmi = guest(profile(None, {"devices": wishes}, domain={"devices": devices}, networks=networks))

    assert vmi.spec.domain.devices == {
        "disks": [
            {"name": "a", "disk": {"bus": "virtio"}, "dedicatedIOThread": True},
            {"name": "b", "disk": {"bus": "scsi"}},
            {"name": "c", "cdrom": {"bus": "sata"}},
        ],
        "interfaces": [{"name": "pod", "masquerade": {}}, {"name": "other"}],
        "inputs": [{"name": "tablet", "bus": "usb"}],
        "sound": {"name": "card", "model": "ac97"},
        "panicDevices": [{"model": "isa"}],
    }


def test_a_volume_with_no_device_gets_a_disk_on_the_preferred_bus():
    volumes = [{"name": name} for name in ("bare", "cd", "shared")]
    devices = {"disks": [{"name": "cd", "cdrom": {}}], "filesystems": [{"name": "shared"}]}

    vmi = guest(profile(None, {"devices": {"preferredDiskBus": "sata"}}, volumes=volumes, domain={"devices": devices}))

    assert vmi.spec.domain.devices.raw["disks"] == [
        {"name": "cd", "cdrom": {}},
        {"name": "bare", "disk": {"bus": "sata"}},
    ]


def test_a_preference_has_a_say_in_the_default_interface():
    modelled = guest(profile(None, {"devices": {"preferredInterfaceModel": "e1000"}}))
    without = guest(profile(None, {"devices": {"preferredAutoattachPodInterface": False}}))

    assert modelled.spec.domain.devices.interfaces == [{"name": "default", "bridge": {}, "model": "e1000"}]
    assert not without.spec.networks
