"""Views of the two kinds that users write."""

from __future__ import annotations

from kvcontrollers.api.forklift import Reference
from kvtest.api.objects import Condition, Object, Status
from kvtest.api.syntax.times import format_time
from kvtest.api.views import View

GROUP = "forklift.cozystack.io"
API_VERSION = f"{GROUP}/v1alpha1"
_LONGEST_MESSAGE = 32768


class Phase:
    PENDING = "Pending"
    VALIDATING = "Validating"
    TRANSFERRING = "Transferring"
    CREATING = "Creating"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"


TERMINAL = (Phase.SUCCEEDED, Phase.FAILED)


class ObservedStatus(Status):
    observed_generation: int

    def report(self, type: str, holds: bool, reason: str, message: str, now: float) -> None:
        """Sets a condition. Its transition time moves only if its truth has changed."""
        old, status = self.condition(type), str(holds)
        since = old.last_transition_time if old.status == status else format_time(now)
        fields = {"type": type, "status": status, "reason": reason, "message": message[:_LONGEST_MESSAGE]}
        self.set_condition(Condition(fields, last_transition_time=since))


class Credentials(View):
    username: str
    password: str
    ca_cert: str
    insecure_skip_verify: bool


class SourceSpec(View):
    type: str
    url: str
    credentials: Credentials


class VMImportSource(Object, api_version=API_VERSION, resource="vmimportsources"):
    spec: SourceSpec
    status: ObservedStatus


class VmRequest(View):
    id: str
    name: str
    instance_type: str
    instance_profile: str


class TaskSpec(View):
    source_ref: Reference
    storage_class: str
    vms: list[VmRequest]


class VmStatus(View):
    id: str
    name: str
    phase: str
    reason: str
    message: str
    progress: int
    vm_instance: str
    disks: list[str]

    @property
    def terminal(self) -> bool:
        return self.phase in TERMINAL


class TaskStatus(ObservedStatus):
    phase: str
    message: str
    started_at: str
    completed_at: str
    vms: list[VmStatus]

    @property
    def terminal(self) -> bool:
        return self.phase in TERMINAL

    def vm(self, id: str) -> VmStatus:
        """That VM's entry; an empty one if it has none."""
        return next((vm for vm in self.vms if vm.id == id), VmStatus())


class VMImportTask(Object, api_version=API_VERSION, resource="vmimporttasks"):
    spec: TaskSpec
    status: TaskStatus
