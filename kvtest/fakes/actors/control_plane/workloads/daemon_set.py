"""DaemonSets: one pod on each node that suits it, placed there by the scheduler."""

from __future__ import annotations

from dataclasses import dataclass, field

from kvtest.api.core import Node, Pod
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import oldest_first
from kvtest.api.workloads import DaemonSet
from kvtest.fakes.actors.control_plane.scheduler.constraints import REQUIRED, selects, untolerated
from kvtest.fakes.actors.control_plane.workloads.history import record_revision
from kvtest.fakes.actors.control_plane.workloads.parent import Parent
from kvtest.fakes.actors.control_plane.workloads.pods import (
    REVISION_LABEL,
    Availability,
    is_ready,
    pod_from,
    template_hash,
)
from kvtest.fakes.actors.edits import share_of, without_empty, write_status
from kvtest.runtime import Context

_TOLERATED = {
    "not-ready": "NoExecute",
    "unreachable": "NoExecute",
    "disk-pressure": "NoSchedule",
    "memory-pressure": "NoSchedule",
    "pid-pressure": "NoSchedule",
    "unschedulable": "NoSchedule",
}
_TOLERATIONS = [
    {"key": f"node.kubernetes.io/{name}", "operator": "Exists", "effect": effect} for name, effect in _TOLERATED.items()
]


@dataclass
class _Post:
    """A node, and the pods that one DaemonSet has there, oldest first."""

    wanted: bool = False
    may_stay: bool = False
    updated: list[Pod] = field(default_factory=list)
    outdated: list[Pod] = field(default_factory=list)

    @property
    def pods(self) -> list[Pod]:
        return self.outdated + self.updated


class DaemonSetController(Parent[DaemonSet, Pod]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, DaemonSet, Pod)
        self._is_available = Availability(self.clock, self.queue)
        self._nodes = self.watch(Node)
        self._nodes.on_change(self._node_changed)

    def reconcile(self, owner: DaemonSet) -> None:
        posts = self._posts(owner)
        if owner.status.observed_generation != owner.metadata.generation and not owner.deleting:
            in_use = {f"{owner.name}-{pod.labels.get(REVISION_LABEL)}" for pod in self.children_of(owner)}
            record_revision(self.client, owner, REVISION_LABEL, in_use)
        write_status(self.client, owner, self._status(owner, list(posts.values())))
        if not owner.deleting and not self._staff(owner, posts) and owner.spec.update_strategy.type == "RollingUpdate":
            self._roll(owner, {node: post for node, post in posts.items() if post.wanted})

    def _posts(self, owner: DaemonSet) -> dict[str, _Post]:
        spec, latest, posts = _pod_spec(owner), template_hash(owner.template), {}
        for node in sorted(self._nodes.list(), key=lambda node: node.name):
            suits = selects(spec, node) and spec.get("nodeName", node.name) == node.name
            may_stay = suits and not untolerated(spec, node, ("NoExecute",))
            posts[node.name] = _Post(may_stay and not untolerated(spec, node), may_stay)
        for pod in oldest_first(self.children_of(owner)):
            post = posts.setdefault(_destination(pod), _Post())
            (post.updated if pod.labels.get(REVISION_LABEL) == latest else post.outdated).append(pod)
        return posts

    def _staff(self, owner: DaemonSet, posts: dict[str, _Post]) -> bool:
        """Fills empty posts, and removes the pods that should not be. True if there was any to do."""
        empty = [node for node, post in posts.items() if post.wanted and not post.pods]
        surplus = [
            pod
            for post in posts.values()
            for pods in (post.updated, post.outdated)
            for rank, pod in enumerate(each for each in pods if not each.deleting)
            if rank or pod.finished or not post.may_stay
        ]
        for node in empty:
            self._create(owner, node)
        for pod in surplus:
            self._delete(owner, pod)
        return bool(empty or surplus)

    def _roll(self, owner: DaemonSet, posts: dict[str, _Post]) -> None:
        limits = owner.spec.update_strategy.rolling_update.raw
        if surge := share_of(len(posts), limits.get("maxSurge", 0), round_up=True):
            self._roll_by_adding(owner, posts, surge)
            return
        slack = max(share_of(len(posts), limits["maxUnavailable"], round_up=True), 1)
        slack -= sum(not self._serves(owner, post.pods) for post in posts.values())
        for post in (post for post in posts.values() if post.outdated):
            serving = self._serves(owner, post.outdated)
            if slack > 0 or not serving:
                self._delete(owner, post.outdated[0])
                slack -= serving

    def _roll_by_adding(self, owner: DaemonSet, posts: dict[str, _Post], surge: int) -> None:
        surge -= sum(bool(post.outdated and post.updated) for post in posts.values())
        for node, post in posts.items():
            if post.outdated and self._serves(owner, post.updated):
                self._delete(owner, post.outdated[0])
            elif post.outdated and not post.updated and (surge > 0 or not self._serves(owner, post.outdated)):
                self._create(owner, node)
                surge -= 1

    def _serves(self, owner: DaemonSet, pods: list[Pod]) -> bool:
        return any(not pod.deleting and self._is_available(owner, pod) for pod in pods)

    def _create(self, owner: DaemonSet, node: str) -> None:
        generation = owner.annotations.get("deprecated.daemonset.template.generation", "1")
        labels = {REVISION_LABEL: template_hash(owner.template), "pod-template-generation": generation}
        pod, spec = pod_from(owner.template, owner, labels), _pod_spec(owner)
        affinity = spec.get("affinity", EMPTY)
        there = {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}]}
        node_affinity = {**affinity.get("nodeAffinity", EMPTY), REQUIRED: there}
        pod.raw["spec"] = {**spec, "affinity": {**affinity, "nodeAffinity": node_affinity}}
        self.recorder.normal(owner, "SuccessfulCreate", f"Created pod: {self.create_child(owner, pod).name}")

    def _delete(self, owner: DaemonSet, pod: Pod) -> None:
        if not pod.deleting:
            self.delete_child(owner, pod)
            self.recorder.normal(owner, "SuccessfulDelete", f"Deleted pod: {pod.name}")

    def _status(self, owner: DaemonSet, posts: list[_Post]) -> Json:
        wanted = sum(post.wanted for post in posts)
        staffed = [post for post in posts if post.wanted and post.pods]
        available = sum(self._is_available(owner, post.pods[0]) for post in staffed)
        optional = {
            "observedGeneration": owner.metadata.generation,
            "updatedNumberScheduled": sum(not post.outdated for post in staffed),
            "numberAvailable": available,
            "numberUnavailable": wanted - available,
        }
        return {
            "desiredNumberScheduled": wanted,
            "currentNumberScheduled": len(staffed),
            "numberMisscheduled": sum(bool(post.pods) and not post.wanted for post in posts),
            "numberReady": sum(is_ready(post.pods[0]) for post in staffed),
            **without_empty(optional),
        }

    def _node_changed(self, _: Node) -> None:
        for owner in self.owners.list():
            self.enqueue(owner)


def _pod_spec(owner: DaemonSet) -> Json:
    spec = owner.template["spec"]
    own = spec.get("tolerations", [])
    return {**spec, "tolerations": [*own, *(each for each in _TOLERATIONS if each not in own)]}


def _destination(pod: Pod) -> str:
    terms = pod.spec.affinity.get("nodeAffinity", EMPTY).get(REQUIRED, EMPTY).get("nodeSelectorTerms", ())
    named = (each["values"][0] for term in terms for each in term.get("matchFields", ()))
    return pod.spec.node_name or next(named, "")
