"""Runs the pods of every node that is up, one status write at a time, and confirms their deletion.

A pod that someone else has marked as finished stays so.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

from kvtest.api.core import Node, Pod
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.times import format_time, parse_time
from kvtest.fakes.actors.edits import with_conditions, with_status, without_empty
from kvtest.fakes.actors.node.conditions import pod_conditions
from kvtest.fakes.actors.node.containers import Containers
from kvtest.fakes.actors.node.effects import KILLED, LogLine, NoContainerStatuses, StaleRunning, Terminating
from kvtest.fakes.actors.node.machines import Machines
from kvtest.fakes.apiserver.subresources.logs import Logs
from kvtest.runtime import Context, Controller, last_state

_DEADLINE_EXCEEDED = {
    "reason": "DeadlineExceeded",
    "message": "Pod was active on the node longer than the specified deadline",
}


def node_of(pod: Pod) -> list[str]:
    return [pod.spec.node_name]


def address_of(node: Node) -> str:
    addresses = node.status.raw.get("addresses", ())
    return next((each["address"] for each in addresses if each["type"] == "InternalIP"), "")


class Kubelet(Controller):
    def __init__(self, context: Context, machines: Machines, *, job_seconds: float, logs: Logs | None) -> None:
        super().__init__(context)
        self._machines = machines
        self._fates = machines.fates
        self._job_seconds = job_seconds
        self._logs = logs
        self._pods = self.watch(Pod)
        self._nodes = self.watch(Node)
        self._pods_on = self._pods.index(node_of)
        self._pods.on_change(self._pod_changed)
        self._pods.subscribe(on_delete=lambda deleted: machines.forget(last_state(deleted)))
        self._nodes.on_change(self._node_changed)
        self._fates.follow("kubelet", self._pods, self.queue)

    def sync(self, key: str) -> None:
        pod = self._pods.get(key)
        node = pod and self._nodes.get(pod.spec.node_name)
        if not pod or not node or not self._machines.is_up(node):
            return
        self._write_logs(pod)
        if pod.deleting and self._fates.find(Terminating, pod):
            return
        if not pod.finished:
            self._run(pod, node)
        elif pod.deleting and pod.metadata.deletion_grace_period_seconds:
            self.client.delete(pod, grace_period=0)

    def _run(self, pod: Pod, node: Node) -> None:
        now, old = self.clock.now(), pod.status.raw
        containers = Containers(pod, self._machines, now, self._job_seconds, self._config_errors(pod))
        accepted, deadline = "startTime" in old or old.get("phase") == "Running", self._deadline(pod)
        accepted = accepted and self._can_mount(pod)
        status = {"startTime": format_time(now), **old, **_addresses("hostIP", address_of(node))}
        if pod.deleting:
            containers.shut_down()
        elif deadline <= now:
            containers.kill(KILLED)
            status |= _DEADLINE_EXCEEDED
        elif accepted:
            containers.advance()
        if accepted and "podIP" not in old:
            own = address_of(node) if pod.spec.raw.get("hostNetwork") else self._machines.new_pod_address()
            status |= _addresses("podIP", own)
        status = self._describe(pod, containers, status)
        if status != old:
            self._reported(pod, self.client.update_status(with_status(pod, status)))
        elif (due := min(containers.due, deadline if deadline > now else math.inf)) < math.inf:
            self.queue.add_at(pod.key, due)

    def _can_mount(self, pod: Pod) -> bool:
        return True

    def _config_errors(self, pod: Pod) -> Mapping[str, str]:
        """By container, why its environment cannot be made."""
        return EMPTY

    def _reported(self, old: Pod, new: Pod) -> None:
        """It has written the pod's status."""

    def _describe(self, pod: Pod, containers: Containers, status: Json) -> Json:
        phase = self._phase(pod, containers)
        statuses = {
            "initContainerStatuses": [each for _, each in containers.init],
            "containerStatuses": [each for _, each in containers.main],
        }
        if phase == "Running" and not pod.deleting and self._fates.find(NoContainerStatuses, pod):
            containers.main = [(container, {**each, "ready": False}) for container, each in containers.main]
            statuses["containerStatuses"] = []
        wanted = pod_conditions(pod, containers, phase, has_sandbox="podIP" in status)
        conditions = with_conditions(status.get("conditions", ()), wanted, self.clock.now())
        return without_empty({**status, **statuses, "phase": phase, "conditions": conditions})

    def _phase(self, pod: Pod, containers: Containers) -> str:
        if outcome := containers.outcome:
            return "Running" if not pod.deleting and self._fates.find(StaleRunning, pod) else outcome
        started = all(status.get("containerID") for _, status in containers.main)
        return "Running" if started or pod.status.phase == "Running" else "Pending"

    def _write_logs(self, pod: Pod) -> None:
        for fate in self._fates.every(LogLine, pod):
            line, status = fate.effect, pod.status.raw
            container = line.container or pod.spec.containers[0].name
            statuses = (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ()))
            has_run = any(each["name"] == container and each.get("containerID") for each in statuses)
            if self._logs and has_run and pod.uid not in line.written:
                self._logs.append(pod.raw, container, line.text)
                line.written.add(pod.uid)
                fate.reached = True

    def _deadline(self, pod: Pod) -> float:
        seconds, started = pod.spec.raw.get("activeDeadlineSeconds"), pod.status.raw.get("startTime")
        return parse_time(started) + seconds if seconds and started else math.inf

    def _pod_changed(self, pod: Pod) -> None:
        if pod.spec.node_name:
            self.enqueue(pod)

    def _node_changed(self, node: Node) -> None:
        for pod in self._pods_on[node.name]:
            self.enqueue(pod)


def _addresses(field: str, address: str) -> Json:
    return {field: address, f"{field}s": [{"ip": address}]} if address else {}
