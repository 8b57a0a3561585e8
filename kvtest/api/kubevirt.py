"""Views of KubeVirt's kinds, and the labels and annotations through which its parts talk."""

from __future__ import annotations

from enum import StrEnum

from kvtest.api.core import Resources, Toleration
from kvtest.api.frozen import Json
from kvtest.api.objects import Object, Status
from kvtest.api.syntax.times import format_time
from kvtest.api.views import Untyped, View, key

API_VERSION = "kubevirt.io/v1"
LAUNCHER = "virt-launcher"
COMPUTE_CONTAINER = "compute"
VMI_FINALIZER = "kubevirt.io/foregroundDeleteVirtualMachine"
MIGRATION_FINALIZER = "kubevirt.io/migrationJobFinalize"


class Label:
    APP = "kubevirt.io"
    CREATED_BY = "kubevirt.io/created-by"
    MIGRATION_NAME = "kubevirt.io/migrationName"
    MIGRATION_TARGET_NODE = "kubevirt.io/migrationTargetNodeName"
    MIGRATION_UID = "kubevirt.io/migrationJobUID"
    NODE_NAME = "kubevirt.io/nodeName"
    OUTDATED_LAUNCHER = "kubevirt.io/outdatedLauncherImage"
    SCHEDULABLE = "kubevirt.io/schedulable"
    VM_NAME = "vm.kubevirt.io/name"
    VMI_ID = "vmi.kubevirt.io/id"
    VMI_NAME = "kubevirt.io/vmi-name"


class Annotation:
    ABORT_CHANGE = "kubevirt.io/testWorkloadUpdateMigrationAbortion"
    DOMAIN = "kubevirt.io/domain"
    EVACUATION = "kubevirt.io/evacuationMigration"
    MIGRATION_NAME = "kubevirt.io/migrationJobName"
    PENDING_TIMEOUT = "kubevirt.io/migrationPendingPodTimeoutSeconds"
    UNSCHEDULABLE_TIMEOUT = "kubevirt.io/migrationUnschedulablePodTimeoutSeconds"
    WORKLOAD_UPDATE = "kubevirt.io/workloadUpdateMigration"


class VmiPhase(StrEnum):
    UNSET = ""
    PENDING = "Pending"
    SCHEDULING = "Scheduling"
    SCHEDULED = "Scheduled"
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    UNKNOWN = "Unknown"


class MigrationPhase(StrEnum):
    UNSET = ""
    PENDING = "Pending"
    SCHEDULING = "Scheduling"
    SCHEDULED = "Scheduled"
    PREPARING_TARGET = "PreparingTarget"
    TARGET_READY = "TargetReady"
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"


class PhaseTransition(View):
    phase: str
    phase_transition_timestamp: str


class MigrationState(View):
    migration_uid: str
    source_node: str
    source_pod: str
    target_node: str
    target_pod: str
    target_node_address: str
    target_direct_migration_node_ports: dict[str, int]
    target_node_domain_detected: bool
    target_node_domain_ready_timestamp: str
    start_timestamp: str
    end_timestamp: str
    mode: str
    completed: bool
    failed: bool
    failure_reason: str
    abort_requested: bool
    abort_status: str


class PhasedStatus(Status):
    phase: str
    phase_transition_timestamps: list[PhaseTransition]
    migration_state: MigrationState

    @property
    def phases(self) -> list[str]:
        """Every phase entered so far, in order. Polling would miss the short ones."""
        return [transition.phase for transition in self.phase_transition_timestamps]

    def enter(self, phase: str, now: float) -> None:
        """Sets the phase, and records when it was first entered."""
        self.phase = str(phase)
        if phase not in self.phases:
            transition = PhaseTransition(phase=str(phase), phase_transition_timestamp=format_time(now))
            self.phase_transition_timestamps.append(transition)


class Cpu(View):
    sockets: int
    cores: int
    threads: int


class Memory(View):
    guest: str


class Interface(View):
    name: str
    bridge: Json | None
    masquerade: Json | None


class Devices(View):
    autoattach_pod_interface: bool | None
    interfaces: list[Interface]
    disks: list[Untyped]
    gpus: list[Untyped]
    host_devices: list[Untyped]
    filesystems: list[Untyped]


class Domain(View):
    cpu: Cpu
    memory: Memory
    resources: Resources
    devices: Devices
    firmware: Untyped


class Network(View):
    name: str
    pod: Json | None


class VmiSpec(View):
    domain: Domain
    networks: list[Network]
    volumes: list[Untyped]
    eviction_strategy: str
    hostname: str
    node_selector: dict[str, str]
    affinity: Json
    tolerations: list[Toleration]
    termination_grace_period_seconds: int | None


class InterfaceStatus(View):
    name: str
    mac: str
    ip_address: str
    ip_addresses: list[str]
    info_source: str
    link_state: str
    pod_interface_name: str
    queue_count: int


class VmiStatus(PhasedStatus):
    node_name: str
    interfaces: list[InterfaceStatus]
    active_pods: dict[str, str]
    launcher_container_image_version: str
    evacuation_node_name: str
    migration_method: str
    selinux_context: str


class Vmi(Object, api_version=API_VERSION, kind="VirtualMachineInstance", resource="virtualmachineinstances"):
    """It has no status subresource: status, labels and finalizers change in one write."""

    spec: VmiSpec
    status: VmiStatus

    @property
    def final(self) -> bool:
        return self.status.phase in ("Succeeded", "Failed")

    @property
    def migratable(self) -> bool:
        return self.status.is_true("LiveMigratable")


class MigrationSpec(View):
    vmi_name: str


class Migration(
    Object, api_version=API_VERSION, kind="VirtualMachineInstanceMigration", resource="virtualmachineinstancemigrations"
):
    spec: MigrationSpec
    status: PhasedStatus

    @property
    def final(self) -> bool:
        return self.status.phase in ("Succeeded", "Failed")

    @property
    def vmi_key(self) -> str:
        return f"{self.namespace}/{self.spec.vmi_name}"


class VmTemplate(View):
    metadata: Json
    spec: VmiSpec


class VmSpec(View):
    run_strategy: str
    running: bool | None
    template: VmTemplate
    data_volume_templates: list[Untyped]


class StartFailure(View):
    consecutive_fail_count: int
    last_failed_vmi_uid: str = key("lastFailedVMIUID")
    retry_after_timestamp: str


class VmStatus(Status):
    created: bool
    ready: bool
    printable_status: str
    run_strategy: str
    state_change_requests: list[Json]
    start_failure: StartFailure


class VirtualMachine(Object, api_version=API_VERSION, resource="virtualmachines"):
    spec: VmSpec
    status: VmStatus


class WorkloadUpdateStrategy(View):
    workload_update_methods: list[str]
    batch_eviction_size: int | None
    batch_eviction_interval: str


class MigrationLimits(View):
    parallel_migrations_per_cluster: int | None
    parallel_outbound_migrations_per_node: int | None


class Configuration(View):
    eviction_strategy: str
    migrations: MigrationLimits


class KubeVirtSpec(View):
    configuration: Configuration
    workload_update_strategy: WorkloadUpdateStrategy


class KubeVirtStatus(Status):
    phase: str
    observed_deployment_id: str = key("observedDeploymentID")
    target_deployment_id: str = key("targetDeploymentID")
    outdated_virtual_machine_instance_workloads: int | None


class KubeVirt(Object, api_version=API_VERSION, resource="kubevirts"):
    spec: KubeVirtSpec
    status: KubeVirtStatus
