"""Deployments. A sync changes one ReplicaSet at most, and reports the status only once there is nothing to change."""

from __future__ import annotations

from kvtest.api.core import Pod
from kvtest.api.errors import AlreadyExists, ApiError
from kvtest.api.frozen import Json
from kvtest.api.syntax.times import format_time
from kvtest.api.workloads import Deployment, ReplicaSet
from kvtest.fakes.actors.control_plane.workloads.parent import Parent
from kvtest.fakes.actors.control_plane.workloads.pods import template_hash
from kvtest.fakes.actors.control_plane.workloads.rollout import HASH_LABEL, REVISION, Rollout, revision_of
from kvtest.fakes.actors.edits import condition, patch_metadata, with_conditions, write_status
from kvtest.runtime import Context, last_state

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def _unfinished_under(pod: Pod) -> list[str]:
    return [] if pod.finished else [pod.controller.uid]


class DeploymentController(Parent[Deployment, ReplicaSet]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, Deployment, ReplicaSet)
        self._pods = self.watch(Pod)
        self._pods.subscribe(on_delete=lambda deleted: self._pod_left(last_state(deleted)))

    def reconcile(self, owner: Deployment) -> None:
        rollout = Rollout(owner, self.children_of(owner))
        if not owner.deleting and self._advance(rollout):
            return
        write_status(self.client, owner, rollout.status(self.clock.now()))
        if rollout.deadline is not None and rollout.deadline > self.clock.now():
            self.queue.add_at(owner.key, rollout.deadline)

    def report_refusal(self, owner: Deployment, child: ReplicaSet, error: ApiError) -> None:
        if isinstance(error, AlreadyExists):  # the cache is behind
            return
        reason, message = "ReplicaSetCreateError", f'Failed to create new replica set "{child.name}": {error}'
        self.recorder.warning(owner, reason, message)
        failure = condition("Progressing", False, reason, message) | {"lastUpdateTime": format_time(self.clock.now())}
        conditions = with_conditions(owner.status.raw.get("conditions", ()), [failure], self.clock.now())
        write_status(self.client, owner, {**owner.status.raw, "conditions": conditions})

    def _advance(self, rollout: Rollout) -> bool:
        """False if there is nothing to do now."""
        if rollout.deployment.spec.paused:
            active = [each for each in rollout.all if each.size] or rollout.all[-1:]
            return len(active) == 1 and self._resize(rollout, active[0], rollout.deployment.size)
        if rollout.recreates and any(each.size or self._has_pods(each) for each in rollout.old):
            return self._shrink(rollout)
        if rollout.new is None:
            self._create(rollout)
            return True
        return (
            self._number(rollout, rollout.new)
            or self._resize(rollout, rollout.new, rollout.new_size)
            or self._shrink(rollout)
            or self._prune(rollout)
        )

    def _create(self, rollout: Rollout) -> None:
        deployment, size = rollout.deployment, rollout.new_size
        template, selector = deployment.template, deployment.spec.selector.raw
        mark = {HASH_LABEL: template_hash(template)}
        labels = {**template["metadata"]["labels"], **mark}
        annotations = {name: value for name, value in deployment.annotations.items() if name != _LAST_APPLIED}
        annotations |= {**_sizes(rollout), REVISION: str(rollout.next_revision)}
        name = f"{deployment.name[:242]}-{mark[HASH_LABEL]}"
        replica_set = ReplicaSet(metadata={"name": name, "labels": labels, "annotations": annotations})
        replica_set.raw["spec"] = {
            "replicas": size,
            "minReadySeconds": deployment.spec.min_ready_seconds,
            "selector": {**selector, "matchLabels": {**selector.get("matchLabels", {}), **mark}},
            "template": {**template, "metadata": {**template["metadata"], "labels": labels}},
        }
        self.create_child(deployment, replica_set)
        if size:
            self.recorder.normal(deployment, "ScalingReplicaSet", f"Scaled up replica set {name} from 0 to {size}")

    def _number(self, rollout: Rollout, new: ReplicaSet) -> bool:
        """A template that comes back is the latest revision again."""
        deployment = rollout.deployment
        if revision_of(new) < rollout.next_revision:
            patch_metadata(self.client, new, annotations={REVISION: str(rollout.next_revision)})
        elif deployment.annotations.get(REVISION) != new.annotations[REVISION]:
            # Through the status, as the real one does: any other change of annotations would raise the generation.
            annotations = {**deployment.annotations, REVISION: new.annotations[REVISION]}
            metadata = {**deployment.metadata.raw, "annotations": annotations}
            self.client.update_status(Deployment({**deployment.raw, "metadata": metadata}))
        elif new.spec.min_ready_seconds != deployment.spec.min_ready_seconds:
            self.client.patch(new, {"spec": {"minReadySeconds": deployment.spec.min_ready_seconds}})
        else:
            return False
        return True

    def _shrink(self, rollout: Rollout) -> bool:
        return any(self._resize(rollout, replica_set, size) for replica_set, size in rollout.shrinkable())

    def _resize(self, rollout: Rollout, replica_set: ReplicaSet, size: int) -> bool:
        if size == replica_set.size:
            return False
        metadata = {"annotations": _sizes(rollout), "resourceVersion": replica_set.metadata.resource_version}
        self.client.patch(replica_set, {"metadata": metadata, "spec": {"replicas": size}})
        way = "up" if size > replica_set.size else "down"
        message = f"Scaled {way} replica set {replica_set.name} from {replica_set.size} to {size}"
        self.recorder.normal(rollout.deployment, "ScalingReplicaSet", message)
        return True

    def _prune(self, rollout: Rollout) -> bool:
        history = [each for each in rollout.old if not each.deleting]
        if len(history) <= rollout.deployment.spec.revision_history_limit or not rollout.complete:
            return False
        self.delete_child(rollout.deployment, history[0])
        return True

    def _has_pods(self, replica_set: ReplicaSet) -> bool:
        behind = replica_set.status.observed_generation < replica_set.metadata.generation
        return behind or bool(replica_set.status.replicas or self._pods.index(_unfinished_under).count(replica_set.uid))

    def _pod_left(self, pod: Pod) -> None:
        replica_set = self.children.get(f"{pod.namespace}/{pod.controller.name}")
        if replica_set and replica_set.controller:
            self.queue.add(f"{pod.namespace}/{replica_set.controller.name}")


def _sizes(rollout: Rollout) -> Json:
    size = rollout.deployment.size
    return {
        "deployment.kubernetes.io/desired-replicas": str(size),
        "deployment.kubernetes.io/max-replicas": str(size + rollout.surge),
    }
