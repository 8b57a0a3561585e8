"""What a preference adds to a guest. As a rule, what the template says wins."""

from __future__ import annotations

from kvcontrollers.instancetypes.paths import fill, read, write
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import Vmi

_GUEST = {
    "preferredArchitecture": "architecture",
    "preferredSubdomain": "subdomain",
    "preferredTerminationGracePeriodSeconds": "terminationGracePeriodSeconds",
    "preferredLaunchSecurity": "domain.launchSecurity",
    "machine.preferredMachineType": "domain.machine.type",
    "clock.preferredTimer": "domain.clock.timer",
    "features.preferredApic": "domain.features.apic",
    "features.preferredKvm": "domain.features.kvm",
    "features.preferredPvspinlock": "domain.features.pvspinlock",
    "features.preferredSmm": "domain.features.smm",
}
_DEVICES = {
    "preferredAutoattachGraphicsDevice": "autoattachGraphicsDevice",
    "preferredAutoattachInputDevice": "autoattachInputDevice",
    "preferredAutoattachMemBalloon": "autoattachMemBalloon",
    "preferredAutoattachPodInterface": "autoattachPodInterface",
    "preferredAutoattachSerialConsole": "autoattachSerialConsole",
    "preferredBlockMultiQueue": "blockMultiQueue",
    "preferredNetworkInterfaceMultiQueue": "networkInterfaceMultiqueue",
    "preferredRng": "rng",
    "preferredTPM": "tpm",
    "preferredUseVirtioTransitional": "useVirtioTransitional",
    "preferredVideoType": "video.type",
}
_OVERRIDES = {
    "features.preferredAcpi": "domain.features.acpi",
    "devices.preferredDisableHotplug": "domain.devices.disableHotplug",
}
_DISKS = {
    "disk": {
        "preferredDiskBus": "disk.bus",
        "preferredDiskBlockSize": "blockSize",
        "preferredDiskCache": "cache",
        "preferredDiskIO": "io",
    },
    "cdrom": {"preferredCdromBus": "cdrom.bus"},
    "lun": {"preferredLunBus": "lun.bus"},
}
_INPUTS = {"preferredInputBus": "bus", "preferredInputType": "type"}
_BINDINGS = ("binding", "bridge", "macvtap", "masquerade", "passt", "passtBinding", "slirp", "sriov")


def apply_preference(preference: Json, vmi: Vmi) -> None:
    spec = vmi.spec.raw
    _fill_all(spec, preference, _GUEST)
    for source, target in _OVERRIDES.items():
        write(spec, target, read(preference, source))
    for name, value in (read(preference, "features.preferredHyperv") or {}).items():
        fill(spec, f"domain.features.hyperv.{name}", value)
    if read(spec, "domain.clock.utc") is None and read(spec, "domain.clock.timezone") is None:
        for name, value in (read(preference, "clock.preferredClockOffset") or {}).items():
            write(spec, f"domain.clock.{name}", value)
    _add_cpu_features(read(preference, "cpu.preferredCPUFeatures") or [], spec)
    _choose_firmware(preference.get("firmware") or {}, spec)
    if wishes := preference.get("devices"):
        _fit_devices(wishes, vmi)
    vmi.metadata.annotations = {**(preference.get("annotations") or {}), **vmi.annotations}


def _fill_all(data: Json, wishes: Json, table: dict[str, str]) -> None:
    for source, target in table.items():
        fill(data, target, read(wishes, source))


def _add_cpu_features(preferred: list[Json], spec: Json) -> None:
    present = read(spec, "domain.cpu.features") or []
    names = {feature.get("name") for feature in present}
    write(spec, "domain.cpu.features", [*present, *(each for each in preferred if each["name"] not in names)] or None)


def _choose_firmware(wishes: Json, spec: Json) -> None:
    path = "domain.firmware.bootloader"
    if not read(spec, path):
        if wishes.get("preferredUseBios"):
            write(spec, f"{path}.bios", {})
        elif (efi := wishes.get("preferredEfi")) is not None:
            write(spec, f"{path}.efi", efi)
            return
        elif wishes.get("preferredUseEfi"):
            write(spec, f"{path}.efi", {})
    for loader, field, wish in (
        ("bios", "useSerial", "preferredUseBiosSerial"),
        ("efi", "secureBoot", "preferredUseSecureBoot"),
    ):
        if read(spec, f"{path}.{loader}") is not None:
            fill(spec, f"{path}.{loader}.{field}", wishes.get(wish))


def _fit_devices(wishes: Json, vmi: Vmi) -> None:
    devices = vmi.spec.domain.devices.raw
    _fill_all(devices, wishes, _DEVICES)
    if sound := devices.get("sound"):
        fill(sound, "model", wishes.get("preferredSoundModel"))
    for device in devices.get("inputs") or ():
        _fill_all(device, wishes, _INPUTS)
    if model := wishes.get("preferredPanicDeviceModel"):
        devices["panicDevices"] = [{"model": model} | each for each in devices.get("panicDevices") or [{}]]

    for disk in devices.get("disks") or ():
        type = next((name for name in _DISKS if disk.get(name) is not None), "disk")
        fill(disk, type, {})
        _fill_all(disk, wishes, _DISKS[type])
        if read(disk, "disk.bus") == "virtio":
            fill(disk, "dedicatedIOThread", wishes.get("preferredDiskDedicatedIoThread"))

    on_pod_network = {network.name for network in vmi.spec.networks if network.pod is not None}
    for interface in devices.get("interfaces") or ():
        fill(interface, "model", read(wishes, "preferredInterfaceModel"))
        if interface["name"] in on_pod_network and all(interface.get(name) is None for name in _BINDINGS):
            write(interface, "masquerade", wishes.get("preferredInterfaceMasquerade"))
