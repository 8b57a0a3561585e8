"""Binds each pod to the node with the fewest pods, then the first by name, among those where it fits.

A cache that lags never overfills a node, since a pod counts from the moment it is bound. Nor does it hide a cordon:
the chosen node is read live, so a test may change a node and create a pod with no wait in between.
"""

from __future__ import annotations

import threading
from collections import Counter

from kvtest.api.core import Namespace, Node, Pod
from kvtest.api.errors import ApiError
from kvtest.fakes.actors.control_plane.scheduler.constraints import only_node_for
from kvtest.fakes.actors.control_plane.scheduler.fit import Fit
from kvtest.fakes.actors.control_plane.scheduler.ledger import Ledger, Tenant
from kvtest.fakes.actors.edits import condition, with_conditions, with_status
from kvtest.fakes.actors.fates import Fates
from kvtest.runtime import Context, Controller, Retry, Tombstone, last_state


class Unschedulable:
    """A fate: no node fits."""


def _is_waiting(pod: Pod) -> bool:
    spec = pod.raw["spec"]
    if spec.get("nodeName") or spec.get("schedulingGates") or pod.deleting or pod.finished:
        return False
    return bool(spec.get("schedulerName", "default-scheduler") == "default-scheduler")


def _waits_for(pod: Pod) -> list[str]:
    if not _is_waiting(pod):
        return []
    return ["room", "company"] if "podAffinity" in pod.spec.affinity else ["room"]


def _terms_of(node: Node) -> object:
    return node.spec, node.labels, node.status.is_true("Ready")


def _summary(objections: list[list[str]]) -> str:
    if not objections:
        return "no nodes available to schedule pods"
    counts = Counter(reason for reasons in objections for reason in reasons)
    reasons = ", ".join(sorted(f"{count} {reason}" for reason, count in counts.items()))
    return f"0/{len(objections)} nodes are available: {reasons}."


class Scheduler(Controller):
    workers = 1

    def __init__(self, context: Context, fates: Fates) -> None:
        super().__init__(context)
        self._fates = fates
        self._lock = threading.RLock()
        self._ledger = Ledger()
        self._pods = self.watch(Pod)
        self._namespaces = self.watch(Namespace)
        self._waiting_for = self._pods.index(_waits_for)
        nodes = self._nodes = self.watch(Node)
        self._fit = Fit(self._ledger, nodes, self._namespace_labels)
        nodes.subscribe(on_add=self._node_arrived, on_update=self._node_changed, on_delete=self._node_left)
        self._pods.subscribe(on_add=self._pod_arrived, on_update=self._pod_changed, on_delete=self._pod_left)
        fates.follow("scheduler", self._pods, self.queue)

    def sync(self, key: str) -> None:
        pod = self._pods.get(key)
        if pod is None or not _is_waiting(pod):
            return
        if objection := self._objection_to_all(pod):
            self._report(pod, f"0/{len(self._nodes.list())} nodes are available: {objection}.")
            return
        decreed = ["node(s) were ruled out by the test"] if self._fates.find(Unschedulable, pod) else []
        tenant = Tenant(pod)
        with self._lock:
            if self._ledger.holds(pod) or self._pods.get(key) is not pod:
                return
            chosen, objections = self._choose(tenant, decreed)
            if chosen:
                self._ledger.place(tenant, chosen.name)
        if chosen:
            self._bind(pod, chosen)
        else:
            self._report(pod, _summary(objections))

    def _objection_to_all(self, pod: Pod) -> str:
        """Why the pod cannot run yet, whatever the node."""
        return ""

    def _choose(self, tenant: Tenant, decreed: list[str]) -> tuple[Node | None, list[list[str]]]:
        """A node, or else what each node has against the pod."""
        named = self._ledger.hosts.get(only_node_for(tenant.spec))
        if named and named.node and not decreed and not self._fit.objections(tenant, named.node, named):
            return named.node, []
        objections = []
        for node, host in self._ledger.emptiest_first():
            objections.append(decreed or self._fit.objections(tenant, node, host))
            if not objections[-1]:
                return node, []
        return None, objections

    def _bind(self, pod: Pod, node: Node) -> None:
        try:
            if _terms_of(self.client.get(Node, node.name)) != _terms_of(node):
                raise Retry(f"{node} has changed")
            self.client.bind(pod, node.name)
        except (ApiError, Retry):
            with self._lock:
                cached = self._pods.get(pod.key)
                if cached is None or cached.uid != pod.uid or not cached.spec.node_name:
                    self._ledger.remove(pod)
            raise
        self.recorder.normal(pod, "Scheduled", f"Successfully assigned {pod.key} to {node.name}")

    def _report(self, pod: Pod, message: str) -> None:
        status = pod.status.raw
        refusal = condition("PodScheduled", False, "Unschedulable", message)
        conditions = with_conditions(status.get("conditions", ()), [refusal], self.clock.now())
        if conditions != status.get("conditions"):
            self.client.update_status(with_status(pod, {**status, "conditions": conditions}))
            self.recorder.warning(pod, "FailedScheduling", message)

    def _namespace_labels(self, name: str) -> dict[str, str]:
        namespace = self._namespaces.get(name)
        return namespace.labels if namespace else {}

    def _retry(self, waiting_for: str) -> None:
        for pod in self._waiting_for[waiting_for]:
            self.enqueue(pod)

    def _node_arrived(self, node: Node) -> None:
        with self._lock:
            self._ledger.set_node(node.name, node)
        self._retry("room")

    def _node_changed(self, old: Node, new: Node) -> None:
        if old.raw != new.raw:
            self._node_arrived(new)

    def _node_left(self, deleted: Node | Tombstone[Node]) -> None:
        with self._lock:
            self._ledger.set_node(last_state(deleted).name, None)

    def _pod_arrived(self, pod: Pod) -> None:
        if pod.finished:
            self._pod_left(pod)
        elif pod.spec.node_name:
            with self._lock:
                self._ledger.place(Tenant(pod), pod.spec.node_name)
            self._retry("company")
        elif _is_waiting(pod):
            self.enqueue(pod)

    def _pod_changed(self, old: Pod, new: Pod) -> None:
        if old.uid != new.uid:
            self._pod_left(old)
        elif new.spec.node_name and not new.finished and old.spec == new.spec and old.labels == new.labels:
            return
        self._pod_arrived(new)
        if new.spec.node_name and old.labels != new.labels:
            self._retry("room")

    def _pod_left(self, deleted: Pod | Tombstone[Pod]) -> None:
        with self._lock:
            made_room = self._ledger.remove(last_state(deleted))
        if made_room:
            self._retry("room")
