"""DaemonSets: one pod on each node that suits it, placed there by the scheduler."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from kvtest.api.core import Node, Pod
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import oldest_first
from kvtest.api.workloads import DaemonSet
from kvtest.fakes.actors.control_plane.census import Census, Tags
from kvtest.fakes.actors.control_plane.scheduler.constraints import REQUIRED, selects, untolerated
from kvtest.fakes.actors.control_plane.workloads.history import record_revision
from kvtest.fakes.actors.control_plane.workloads.parent import Parent
from kvtest.fakes.actors.control_plane.workloads.pods import REVISION_LABEL, is_ready, pod_from, template_hash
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
    updated_serves: bool = False
    outdated_serves: bool = False

    @property
    def pods(self) -> list[Pod]:
        return self.outdated + self.updated

    @property
    def surplus(self) -> list[Pod]:
        return [
            pod
            for pods in (self.updated, self.outdated)
            for rank, pod in enumerate(each for each in pods if not each.deleting)
            if rank or pod.finished or not self.may_stay
        ]


class DaemonSetController(Parent[DaemonSet, Pod]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, DaemonSet, Pod)
        self._nodes = self.watch(Node)
        self._nodes.on_change(self._node_changed)

    def reconcile(self, owner: DaemonSet) -> None:
        posts = self.census(owner, partial(self._post, _pod_spec(owner), template_hash(owner.template)), self._tags)
        if owner.status.observed_generation != owner.metadata.generation and not owner.deleting:
            in_use = {f"{owner.name}-{pod.labels.get(REVISION_LABEL)}" for pod in self.children_of(owner)}
            record_revision(self.client, owner, REVISION_LABEL, in_use)
        write_status(self.client, owner, _status(owner, posts))
        if not owner.deleting and not self._staff(owner, posts) and owner.spec.update_strategy.type == "RollingUpdate":
            self._roll(owner, posts)

    def place_of(self, child: Pod) -> str:
        return _destination(child)

    def places(self, owner: DaemonSet) -> list[str]:
        return [*(node.name for node in self._nodes.list()), *super().places(owner)]

    def _post(self, spec: Json, latest: str, owner: DaemonSet, name: str) -> _Post | None:
        node, pods = self._nodes.get(name), self.children.index(_owner_and_node)[f"{owner.uid} {name}"]
        post = _Post()
        if node:
            suits = selects(spec, node) and spec.get("nodeName", name) == name
            post.may_stay = suits and not untolerated(spec, node, ("NoExecute",))
            post.wanted = post.may_stay and not untolerated(spec, node)
        for pod in oldest_first(pods):
            (post.updated if pod.labels.get(REVISION_LABEL) == latest else post.outdated).append(pod)
        post.updated_serves, post.outdated_serves = (
            self._serves(owner, post.updated),
            self._serves(owner, post.outdated),
        )
        return post if node or pods else None

    def _tags(self, owner: DaemonSet, post: _Post) -> Tags:
        if not post.wanted:
            return {"misscheduled": post.pods, "overstaffed": post.surplus}
        may_delete = post.outdated and not post.outdated[0].deleting
        return {
            "wanted": True,
            "empty": not post.pods,
            "overstaffed": post.surplus,
            "updated": post.updated and not post.outdated,
            "ready": post.pods and is_ready(post.pods[0]),
            "available": post.pods and self.is_available(owner, post.pods[0]),
            "served": post.updated_serves or post.outdated_serves,
            "outdated and serving": post.outdated_serves,
            "outdated and down": may_delete and not post.outdated_serves,
            "doubled": post.outdated and post.updated,
            "replaced": may_delete and post.updated_serves,
            "unreplaced": post.outdated and not post.updated,
            "unreplaced and down": post.outdated and not post.updated and not post.outdated_serves,
        }

    def _staff(self, owner: DaemonSet, posts: Census[_Post]) -> bool:
        """Fills empty posts, and removes the pods that should not be. True if there was any to do."""
        for node in posts.keys("empty"):
            self._create(owner, node)
        for node in posts.keys("overstaffed"):
            for pod in posts[node].surplus:
                self._delete(owner, pod)
        return bool(posts.count("empty") or posts.count("overstaffed"))

    def _roll(self, owner: DaemonSet, posts: Census[_Post]) -> None:
        limits, wanted = owner.spec.update_strategy.rolling_update.raw, posts.count("wanted")
        if surge := share_of(wanted, limits.get("maxSurge", 0), round_up=True):
            self._roll_by_adding(owner, posts, surge - posts.count("doubled"))
            return
        slack = max(share_of(wanted, limits["maxUnavailable"], round_up=True), 1) - (wanted - posts.count("served"))
        for node in sorted([*posts.keys("outdated and serving")[: max(slack, 0)], *posts.keys("outdated and down")]):
            self._delete(owner, posts[node].outdated[0])

    def _roll_by_adding(self, owner: DaemonSet, posts: Census[_Post], surge: int) -> None:
        unreplaced = [*posts.keys("unreplaced")[: max(surge, 0)], *posts.keys("unreplaced and down")]
        for node in sorted({*posts.keys("replaced"), *unreplaced}):
            if posts[node].updated:
                self._delete(owner, posts[node].outdated[0])
            else:
                self._create(owner, node)

    def _serves(self, owner: DaemonSet, pods: list[Pod]) -> bool:
        return any(not pod.deleting and self.is_available(owner, pod) for pod in pods)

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

    def _node_changed(self, node: Node) -> None:
        for census in list(self.censuses.values()):
            census.touch([node.name])
        for owner in self.owners.list():
            self.enqueue(owner)


def _status(owner: DaemonSet, posts: Census[_Post]) -> Json:
    optional = {
        "observedGeneration": owner.metadata.generation,
        "updatedNumberScheduled": posts.count("updated"),
        "numberAvailable": posts.count("available"),
        "numberUnavailable": posts.count("wanted") - posts.count("available"),
    }
    return {
        "desiredNumberScheduled": posts.count("wanted"),
        "currentNumberScheduled": posts.count("wanted") - posts.count("empty"),
        "numberMisscheduled": posts.count("misscheduled"),
        "numberReady": posts.count("ready"),
        **without_empty(optional),
    }


def _owner_and_node(pod: Pod) -> list[str]:
    return [f"{pod.controller.uid} {_destination(pod)}"] if pod.controller.kind == "DaemonSet" else []


def _pod_spec(owner: DaemonSet) -> Json:
    spec = owner.template["spec"]
    own = spec.get("tolerations", [])
    return {**spec, "tolerations": [*own, *(each for each in _TOLERATIONS if each not in own)]}


def _destination(pod: Pod) -> str:
    terms = pod.spec.affinity.get("nodeAffinity", EMPTY).get(REQUIRED, EMPTY).get("nodeSelectorTerms", ())
    named = (each["values"][0] for term in terms for each in term.get("matchFields", ()))
    return pod.spec.node_name or next(named, "")
