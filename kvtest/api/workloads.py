"""Views of the kinds that make pods. Their counts read as 0 when absent; other fields read as in an untyped view."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.api.objects import Status, UntypedObject
from kvtest.api.views import Untyped


class WorkloadSpec(Untyped):
    replicas: int | None
    min_ready_seconds: int


class WorkloadStatus(Status, Untyped):
    observed_generation: int


class ReplicasStatus(WorkloadStatus):
    replicas: int
    ready_replicas: int
    available_replicas: int
    updated_replicas: int
    unavailable_replicas: int


class Workload(UntypedObject):
    spec: WorkloadSpec

    @property
    def template(self) -> Json:
        template: Json = self.raw["spec"]["template"]
        return template


class Replicated(Workload):
    status: ReplicasStatus

    @property
    def size(self) -> int:
        """How many replicas it asks for."""
        return 1 if self.spec.replicas is None else self.spec.replicas


class Deployment(Replicated, api_version="apps/v1", resource="deployments"):
    pass


class ReplicaSet(Replicated, api_version="apps/v1", resource="replicasets"):
    pass


class StatefulSet(Replicated, api_version="apps/v1", resource="statefulsets"):
    pass


class ControllerRevision(UntypedObject, api_version="apps/v1", resource="controllerrevisions"):
    revision: int


class DaemonSetStatus(WorkloadStatus):
    desired_number_scheduled: int
    current_number_scheduled: int
    updated_number_scheduled: int
    number_misscheduled: int
    number_ready: int
    number_available: int
    number_unavailable: int


class DaemonSet(Workload, api_version="apps/v1", resource="daemonsets"):
    status: DaemonSetStatus


class JobStatus(WorkloadStatus):
    active: int
    ready: int
    succeeded: int
    failed: int
    start_time: str
    completion_time: str


class Job(Workload, api_version="batch/v1", resource="jobs"):
    status: JobStatus

    @property
    def finished(self) -> bool:
        return self.status.is_true("Complete") or self.status.is_true("Failed")
