"""Whether a guest can be moved while it runs, with virt-handler's reasons and messages, in its order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from kvtest.api.core import Node
from kvtest.api.frozen import Json, thaw
from kvtest.api.kubevirt import Interface, Vmi, VmiSpec
from kvtest.api.views import Untyped, View
from kvtest.fakes.apiserver.patches.merge import without_nulls

ALLOW_BRIDGE = "kubevirt.io/allow-pod-bridge-network-live-migration"
_INTERFACE = "InterfaceNotLiveMigratable"
_SHARING_RULE = "live migration requires that all PVCs must be shared (using ReadWriteMany access mode)"
_VGPU_GATE = "VGPULiveMigration"


def pruned(view: View) -> Untyped:
    """KubeVirt's CRDs drop a null field. Ours keep those that they do not declare."""
    return Untyped(without_nulls(thaw(view.raw)))


@dataclass(frozen=True)
class Migratability:
    """The two look-ups are made only for a guest whose answer depends on them."""

    vmi: Vmi
    node: Node | None
    access_modes: Callable[[str], Sequence[str]]
    """Those of a claim in the VMI's namespace; none if there is no such claim."""
    configuration: Callable[[], Untyped]
    """`spec.configuration` of the KubeVirt object."""

    def condition(self) -> Json:
        # virt-controller tests whole condition lists as Go writes them, with these nulls.
        condition = {"type": "LiveMigratable", "status": "True", "lastProbeTime": None, "lastTransitionTime": None}
        for reason, message in self._obstacles():
            if message:
                return {**condition, "status": "False", "reason": reason, "message": message}
        return condition

    def is_outdated(self) -> bool:
        """The spec of a running guest is fixed, but what its bridge or its binding plugin is allowed may change."""
        interface = self._pod_interface()
        if interface is None or (interface.bridge is None and not interface.raw.get("binding")):
            return False
        return bool(self._network()) != (self.vmi.status.condition("LiveMigratable").reason == _INTERFACE)

    def method(self) -> str:
        """A disk that other nodes cannot reach, such as a container disk, has to be copied unless it is read-only."""
        devices = self._spec.domain.devices
        uncopied = {each.name for each in devices.filesystems} | {
            each.name for each in devices.disks if _has(each, "cdrom") and each.cdrom.readonly is not False
        }
        local = {each.name for each in self._spec.volumes if not (_claim_of(each) or each.host_disk)}
        return "BlockMigration" if self._disks() or local - uncopied else "LiveMigration"

    @cached_property
    def _spec(self) -> VmiSpec:
        return VmiSpec(pruned(self.vmi.spec).raw)

    def _obstacles(self) -> Iterator[tuple[str, str]]:
        """Each reason with its message, which is empty where the reason does not apply."""
        spec = Untyped(self._spec.raw)
        security, features = spec.domain.launch_security, spec.domain.features
        yield _INTERFACE, self._network()
        yield "CPUModeLiveMigratable", self._cpu_model(spec.domain)
        yield "HostDeviceNotLiveMigratable", self._host_devices()
        if _has(security, "sev") or _has(security, "snp"):
            yield "SEVNotLiveMigratable", "VMI uses SEV"
        if _has(security, "tdx"):
            yield "TDXNotLiveMigratable", "VMI uses TDX"
        if _has(spec.domain, "launchSecurity") and spec.architecture == "s390x":
            yield "SecureExecutionNotLiveMigratable", "VMI uses Secure Execution"
        yield "NoTSCFrequencyNotLiveMigratable", self._timers(spec.domain)
        if features.hyperv_passthrough.enabled:
            yield "HypervPassthroughNotLiveMigratable", "VMI uses hyperv passthrough"
        yield "DisksNotLiveMigratable", self._disks()

    def _pod_network(self) -> str | None:
        return next((network.name for network in self.vmi.spec.networks if network.pod is not None), None)

    def _pod_interface(self) -> Interface | None:
        network = self._pod_network()
        return next((each for each in self.vmi.spec.domain.devices.interfaces if each.name == network), None)

    def _network(self) -> str:
        """Only the pod network counts: a guest keeps its addresses on the others."""
        if not self.vmi.spec.domain.devices.interfaces or self._pod_network() is None:
            return ""
        if (interface := self._pod_interface()) is None:
            return f"no primary interface found for network {self._pod_network()}"
        if self._can_move(pruned(interface)):
            return ""
        return "cannot migrate VMI which does not use masquerade or a migratable plugin to connect to the pod network"

    def _can_move(self, interface: Untyped) -> bool:
        if _has(interface, "bridge"):
            return ALLOW_BRIDGE in self.vmi.annotations  # whatever its value
        if interface.binding:
            plugins = self.configuration().network.binding.raw
            return "migration" in plugins.get(interface.binding.raw.get("name", ""), {})
        return _has(interface, "masquerade") or _has(interface, "passtBinding")

    def _cpu_model(self, domain: Untyped) -> str:
        """KubeVirt knows no host model on Arm."""
        is_arm = self.node is not None and self.node.labels.get("kubernetes.io/arch") == "arm64"
        if is_arm and domain.cpu.model == "host-model":
            return f'the node "{self.vmi.status.node_name}" does not allow migration with host-model'
        return ""

    def _host_devices(self) -> str:
        devices = self._spec.domain.devices
        if devices.host_devices:
            return "VMI specifies non-migratable generic PCI host device"
        if not devices.gpus:
            return ""
        if len(devices.gpus) > 1:
            return "VMI specifies too many GPUs"
        configured = self.configuration()
        if _VGPU_GATE not in (configured.developer_configuration.feature_gates or ()):
            return f"VMI specifies a GPU but feature gate {_VGPU_GATE} is not enabled"
        mediated = [each.resource_name for each in configured.permitted_host_devices.mediated_devices or ()]
        return "" if devices.gpus[0].device_name in mediated else "VMI specifies non-migratable GPU device"

    def _timers(self, domain: Untyped) -> str:
        """A guest that requires `invtsc` is given a frequency before it boots, so it is not asked for one here."""
        hyperv = domain.features.hyperv
        if not _has(hyperv, "reenlightenment") or hyperv.reenlightenment.enabled is False:
            return ""
        required = [each.name for each in domain.cpu.features or () if each.policy in ("require", "force")]
        if "invtsc" in required or pruned(self.vmi.status).topology_hints.tsc_frequency:
            return ""
        return (
            "HyperV Reenlightenment VMIs cannot migrate when TSC Frequency is not exposed on the cluster: "
            "guest timers might be inconsistent"
        )

    def _disks(self) -> str:
        for volume in self._spec.volumes:
            if volume.host_disk and not volume.host_disk.shared:
                return "cannot migrate VMI with non-shared HostDisk"
            if (claim := _claim_of(volume)) and "ReadWriteMany" not in (modes := self.access_modes(claim)):
                finding = f"PVC {claim} is not shared" if modes else f"Unable to determine if PVC {claim} is shared"
                return f"cannot migrate VMI: {finding}, {_SHARING_RULE}"
        return ""


def _has(view: Untyped, field: str) -> bool:
    """An empty struct is there, although its view is false."""
    return field in view.raw


def _claim_of(volume: Untyped) -> str:
    return str(volume.persistent_volume_claim.claim_name or volume.data_volume.name or "")
