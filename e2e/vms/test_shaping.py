"""What an instancetype and a preference make of a template."""

import pytest

from e2e.guests import running

pytestmark = [
    pytest.mark.kvtest_needs("own-controllers", "deterministic-loop"),
    pytest.mark.kvtest_explore(0),  # they all make the same calls, which e2e/test_instancetypes.py has explored
]


@pytest.fixture(autouse=True)
def kubevirt(cluster):
    return cluster.start("kubevirt")


@pytest.fixture
def guest(cluster, make):
    def start(*, size=None, wishes=None, domain=None, template=None):
        instancetype = size and cluster.create(make.instancetype(memory="256Mi", spec=size))
        preference = wishes and cluster.create(make.preference(spec=wishes))
        template = template or make.vmi(spec={"domain": domain or {}})
        return running(cluster, cluster.create(make.vm(template, instancetype=instancetype, preference=preference)))

    return start


def spread(across, ratio):
    return {"preferredCPUTopology": "spread", "spreadOptions": {"across": across, "ratio": ratio}}


@pytest.mark.parametrize(
    ("vcpus", "cpu", "topology"),
    [
        (4, {}, (4, 1, 1)),
        (4, {"preferredCPUTopology": "preferThreads"}, (1, 1, 4)),
        (6, {"preferredCPUTopology": "spread"}, (3, 2, 1)),
        (6, spread("CoresThreads", 2), (1, 3, 2)),
        (12, spread("SocketsCoresThreads", 3), (2, 3, 2)),
        (1, spread("SocketsCoresThreads", 1), (1, 1, 1)),
    ],
)
def test_vcpus_are_laid_out_as_preferred(guest, vcpus, cpu, topology):
    cpu = guest(size={"cpu": {"guest": vcpus}}, wishes={"cpu": cpu}).spec.domain.cpu

    assert (cpu.sockets, cpu.cores, cpu.threads) == topology


@pytest.mark.parametrize(("percent", "requests"), [(25, {"memory": "192Mi"}), (0, {})])
def test_only_overcommitted_memory_is_requested_apart(guest, percent, requests):
    domain = guest(size={"memory": {"overcommitPercent": percent}}).spec.domain

    assert (domain.memory.guest, domain.resources.requests) == ("256Mi", requests)


def test_a_template_may_say_what_its_instancetype_leaves_open_or_agrees_with(cluster, make, guest):
    for node in cluster.list("Node"):  # KubeVirt's own launchers ask for a node that has the model
        cluster.patch(node, {"metadata": {"labels": {"cpu-model.node.kubevirt.io/Haswell": "true"}}})
    template = make.vmi(annotations={"tier": "gold"}, spec={"domain": {"cpu": {"model": "Haswell"}}})

    vmi = guest(size={"annotations": {"tier": "gold", "team": "db"}}, template=template)

    assert (vmi.spec.domain.cpu.raw["model"], vmi.annotations["team"]) == ("Haswell", "db")


def test_what_the_template_says_wins_over_a_preference(guest):
    features = [{"name": "avx", "policy": "require"}, {"name": "aes"}]
    wishes = {"machine": {"preferredMachineType": "pc"}, "cpu": {"preferredCPUFeatures": features}}
    own = {"machine": {"type": "q35"}, "cpu": {"features": [{"name": "avx", "policy": "disable"}]}}

    domain = guest(wishes=wishes | {"preferredSubdomain": "db"}, domain=own).spec.domain.raw

    assert domain["machine"] == {"type": "q35"}
    assert domain["cpu"]["features"] == [{"name": "avx", "policy": "disable"}, {"name": "aes"}]


def test_a_preference_adds_nothing_that_it_does_not_name(make, guest):
    firmware = {"uuid": "5d307ca9-b3ef-428c-8861-06e72d69f223"}  # or KubeVirt gives each VM its own
    template = make.vmi(spec={"domain": {"devices": {"disks": [{"name": "disk0"}]}, "firmware": firmware}})

    plain, shaped = guest(template=template), guest(wishes={"preferredSubdomain": "db"}, template=template)

    assert shaped.spec.raw == plain.spec.raw | {"subdomain": "db"}


@pytest.mark.parametrize(
    ("own", "preferred", "clock"),
    [
        ({}, {"timezone": "Asia/Tokyo"}, {"timezone": "Asia/Tokyo"}),
        ({"utc": {}}, {"timezone": "Asia/Tokyo"}, {"utc": {}}),
        ({"timezone": "Europe/Oslo"}, {"utc": {}}, {"timezone": "Europe/Oslo"}),
    ],
)
def test_a_clock_has_one_offset(guest, own, preferred, clock):
    vmi = guest(wishes={"clock": {"preferredClockOffset": preferred}}, domain={"clock": own})

    assert vmi.spec.domain.raw["clock"] == clock


@pytest.mark.parametrize(
    ("own", "preferred", "bootloader"),
    [
        ({}, {"preferredUseBios": True, "preferredUseBiosSerial": True}, {"bios": {"useSerial": True}}),
        ({}, {"preferredUseEfi": True, "preferredUseSecureBoot": False}, {"efi": {"secureBoot": False}}),
        ({}, {"preferredEfi": {"persistent": True}, "preferredUseSecureBoot": True}, {"efi": {"persistent": True}}),
        ({"bios": {}}, {"preferredUseEfi": True, "preferredUseSecureBoot": True}, {"bios": {}}),
        ({}, {"preferredUseBiosSerial": True}, {}),
    ],
)
def test_a_guest_has_one_bootloader(cluster, make, guest, own, preferred, bootloader):
    cluster.create(make.storage_class(default=True))  # KubeVirt keeps a persistent EFI's state in a claim

    vmi = guest(wishes={"firmware": preferred}, domain={"firmware": {"bootloader": own}})

    assert vmi.spec.domain.raw["firmware"]["bootloader"] == bootloader


def test_each_disk_gets_the_bus_for_its_type(make, guest):
    disks = [{"name": "root"}, {"name": "old", "disk": {"bus": "sata"}}, {"name": "iso", "cdrom": {}}]
    volumes = [{"name": each["name"], "emptyDisk": {"capacity": "1Gi"}} for each in disks]
    wishes = {"preferredDiskBus": "virtio", "preferredCdromBus": "scsi", "preferredDiskDedicatedIoThread": True}

    vmi = guest(
        wishes={"devices": wishes},
        template=make.vmi(spec={"volumes": volumes, "domain": {"devices": {"disks": disks}}}),
    )

    assert vmi.spec.domain.devices.raw["disks"] == [
        {"name": "root", "disk": {"bus": "virtio"}, "dedicatedIOThread": True},
        {"name": "old", "disk": {"bus": "sata"}},
        {"name": "iso", "cdrom": {"bus": "scsi"}},
    ]
    assert not vmi.spec.domain.devices.raw.keys() & {"sound", "panicDevices"}


def test_small_devices_get_their_preferred_models(guest):
    wishes = {"preferredSoundModel": "ac97", "preferredInputBus": "usb", "preferredPanicDeviceModel": "isa"}
    own = {"sound": {"name": "speaker"}, "inputs": [{"name": "pen", "type": "tablet"}]}

    devices = guest(wishes={"devices": wishes}, domain={"devices": own}).spec.domain.devices.raw

    assert (devices["sound"]["model"], devices["inputs"][0]["bus"]) == ("ac97", "usb")
    assert devices["panicDevices"] == [{"model": "isa"}]


@pytest.mark.parametrize(("own", "binding"), [({}, {"masquerade": {}}), ({"bridge": {}}, {"bridge": {}})])
def test_only_an_unbound_interface_on_the_pod_network_is_masqueraded(make, guest, own, binding):
    networks = [{"name": "default", "pod": {}}, {"name": "lan", "multus": {"networkName": "lan"}}]
    interfaces = [{"name": "default", **own}, {"name": "lan"}]
    template = make.vmi(spec={"networks": networks, "domain": {"devices": {"interfaces": interfaces}}})

    vmi = guest(wishes={"devices": {"preferredInterfaceMasquerade": {}}}, template=template)

    assert vmi.spec.domain.devices.raw["interfaces"] == [{"name": "default", **binding}, {"name": "lan"}]


def test_the_default_interface_follows_the_clusters_present_setting(cluster, make, kubevirt, guest):
    kubevirt.need_our_controllers("it takes the default interface from its cached copy of the configuration")
    template = make.vmi(spec={"networks": None, "domain": {"devices": {"interfaces": None}}})
    setting = {"spec": {"configuration": {"network": {"defaultNetworkInterface": "masquerade"}}}}
    cluster.settle()

    with cluster.faults.lag("vm-controller", "KubeVirt"):
        cluster.patch(kubevirt.installation, setting)
        vmi = guest(wishes={"devices": {"preferredInterfaceModel": "e1000e"}}, template=template)

    assert vmi.spec.domain.devices.raw["interfaces"] == [{"name": "default", "masquerade": {}, "model": "e1000e"}]
