"""virt-api's webhook for evictions, which turns the eviction of a launcher into a request to migrate its guest."""

from __future__ import annotations

from dataclasses import dataclass

from kvcontrollers.configuration import ClusterConfiguration
from kvtest.api.admission import Review, Webhook
from kvtest.api.core import Pod
from kvtest.api.errors import ApiError
from kvtest.api.kubevirt import LAUNCHER, Annotation, KubeVirt, Label, Vmi
from kvtest.runtime import Client
from kvtest.runtime.patches import still


@dataclass(frozen=True)
class EvictionAdmission:
    client: Client
    marks: bool = True
    refusals: bool = True

    def webhooks(self) -> list[Webhook]:
        name = "virt-launcher-eviction-interceptor.kubevirt.io"
        return [Webhook(name, "v1", "pods/eviction", ("CREATE",), self._review)]

    def _review(self, review: Review) -> None:
        pod = self.client.find(Pod, f"{review.namespace}/{review.name}")
        if pod is None or pod.finished or pod.labels.get(Label.APP) != LAUNCHER:
            return
        dry_run = review.dry_run or bool((review.object.get("deleteOptions") or {}).get("dryRun"))
        if Annotation.DOMAIN in pod.annotations and (refusal := self._intercept(pod, dry_run)) and self.refusals:
            raise ApiError(refusal, code=429)

    def _intercept(self, pod: Pod, dry_run: bool) -> str | None:
        """Why the pod must stay, if it must."""
        try:
            vmi = self.client.get(Vmi, f"{pod.namespace}/{pod.annotations[Annotation.DOMAIN]}")
        except ApiError as error:
            return f"kubevirt failed getting the vmi: {error}"
        strategy = vmi.spec.eviction_strategy or ClusterConfiguration.of(self.client.list(KubeVirt)).eviction_strategy
        if strategy == "None" or (strategy == "LiveMigrateIfPossible" and not vmi.migratable):
            return None
        if strategy == "LiveMigrate" and not vmi.migratable:
            return f"VMI {vmi.name} is configured with an eviction strategy but is not live-migratable"
        triggered = f'Eviction triggered evacuation of VMI "{vmi.key}"'
        if vmi.status.evacuation_node_name:
            return f"Evacuation in progress: {triggered}"
        if pod.spec.node_name != vmi.status.node_name:
            return "Eviction request for target Pod"
        try:
            self._mark(vmi, dry_run)
        except ApiError as error:
            return f"kubevirt failed marking the vmi for eviction: {error}"
        return triggered

    def _mark(self, vmi: Vmi, dry_run: bool) -> None:
        """A mark that named a node which the guest has just left would never be cleared."""
        if self.marks and (node := vmi.status.node_name):
            mark = {"op": "add", "path": "/status/evacuationNodeName", "value": node}
            self.client.patch(vmi, [still("/status/nodeName", node), mark], dry_run=dry_run)
