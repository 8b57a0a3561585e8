"""StatefulSets: pods with lasting names and claims, started in order, and stopped and updated in reverse."""

from __future__ import annotations

from kvtest.api.core import PersistentVolumeClaim, Pod
from kvtest.api.errors import AlreadyExists, ApiError, Forbidden, Invalid
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import Object
from kvtest.api.workloads import StatefulSet
from kvtest.fakes.actors.control_plane.census import Census, Tags
from kvtest.fakes.actors.control_plane.workloads.history import record_revision, revision_name, template_in
from kvtest.fakes.actors.control_plane.workloads.parent import Parent
from kvtest.fakes.actors.control_plane.workloads.pods import REVISION_LABEL, is_ready, pod_from
from kvtest.fakes.actors.edits import patch_metadata, without_empty, write_status
from kvtest.runtime import Context


class StatefulSetController(Parent[StatefulSet, Pod]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, StatefulSet, Pod)

    def reconcile(self, owner: StatefulSet) -> None:
        pods = self.census(owner, self._pod_numbered, self._tags)
        if owner.status.observed_generation != owner.metadata.generation and not owner.deleting:
            in_use = [
                owner.status.current_revision,
                *(pod.labels.get(REVISION_LABEL, "") for pod in pods.members("pod")),
            ]
            record_revision(self.client, owner, "controller.kubernetes.io/hash", in_use)
            self._tie_claims(owner, pods.members("pod"))
        elif not owner.deleting:
            try:
                if not self._fill(owner, pods) and not self._trim(owner, pods):
                    self._update(owner, pods)
            except (Forbidden, Invalid):  # a refusal may last, and the other pods are still to be reported
                write_status(self.client, owner, _status(owner, pods))
                raise
        write_status(self.client, owner, _status(owner, pods))

    def place_of(self, child: Pod) -> int:
        """Its ordinal, or -1 if it is not named as a member is."""
        stem, _, ordinal = child.name.rpartition("-")
        return int(ordinal) if stem == child.controller.name and ordinal.isdecimal() else -1

    def _pod_numbered(self, owner: StatefulSet, ordinal: int) -> Pod | None:
        return self.child_at(owner, f"{owner.key}-{ordinal}") if ordinal >= 0 else None

    def _tags(self, owner: StatefulSet, pod: Pod) -> Tags:
        available, revision = self.is_available(owner, pod), pod.labels.get(REVISION_LABEL)
        is_surplus = self.place_of(pod) not in _ordinals(owner)
        return {
            "pod": True,
            "ready": is_ready(pod),
            "available": available,
            "unfinished": not pod.finished,
            "sound": available and not pod.deleting and not pod.finished,
            "surplus": is_surplus,
            "to stop": is_surplus and not pod.deleting,
            ("at", revision): not pod.deleting,
            ("sound at", revision): available and not pod.deleting,
        }

    def report_refusal(self, owner: StatefulSet, child: Pod, error: ApiError) -> None:
        self._warn(owner, f"Pod {child.name}", error)

    def _warn(self, owner: StatefulSet, what: str, error: object) -> None:
        self.recorder.warning(owner, "FailedCreate", f"create {what} in StatefulSet {owner.name} failed error: {error}")

    def _fill(self, owner: StatefulSet, pods: Census[Pod]) -> bool:
        """True if what follows must wait."""
        for ordinal in pods.lacking("sound" if _in_order(owner) else "unfinished", _ordinals(owner)):
            pod = pods.get(ordinal)
            if pod is None:
                self._create(owner, ordinal)
            elif pod.finished:
                self._delete(owner, pod)
            if _in_order(owner):
                return True
        return False

    def _trim(self, owner: StatefulSet, pods: Census[Pod]) -> bool:
        for ordinal in reversed(pods.keys("surplus" if _in_order(owner) else "to stop")):
            self._delete(owner, pods[ordinal])
            if _in_order(owner):
                return True
        return False

    def _update(self, owner: StatefulSet, pods: Census[Pod]) -> None:
        if owner.spec.update_strategy.type == "OnDelete":
            return
        latest = revision_name(owner)
        behind = pods.lacking(("sound at", latest), _ordinals(owner)[_partition(owner) :][::-1])
        if (pod := pods.get(next(behind, None))) and pod.labels.get(REVISION_LABEL) != latest:
            self._delete(owner, pod)

    def _create(self, owner: StatefulSet, ordinal: int) -> None:
        name, revision, template = f"{owner.name}-{ordinal}", revision_name(owner), owner.template
        if ordinal in _ordinals(owner)[: _partition(owner)]:
            revision = owner.status.current_revision
            template = template_in(self.client, owner, revision)
        identity = {"statefulset.kubernetes.io/pod-name": name, "apps.kubernetes.io/pod-index": str(ordinal)}
        pod = pod_from(template, owner, {**identity, REVISION_LABEL: revision})
        pod.metadata.name = name
        claims = {each["metadata"]["name"]: self._claim_for(owner, each, name) for each in _claim_templates(owner)}
        volumes = [{"name": volume, "persistentVolumeClaim": {"claimName": claim}} for volume, claim in claims.items()]
        volumes += [volume for volume in pod.spec.raw.get("volumes", ()) if volume["name"] not in claims]
        pod.spec.raw.update(without_empty({"hostname": name, "subdomain": owner.spec.service_name, "volumes": volumes}))
        self.create_child(owner, pod)
        self.recorder.normal(owner, "SuccessfulCreate", f"create Pod {name} in StatefulSet {owner.name} successful")

    def _claim_for(self, owner: StatefulSet, template: Json, pod_name: str) -> str:
        given = template["metadata"]
        claim = PersistentVolumeClaim(metadata={"namespace": owner.namespace}, spec=template["spec"])
        claim.metadata.name = f"{given['name']}-{pod_name}"
        claim.metadata.labels = {**given.get("labels", EMPTY), **owner.spec.selector.raw.get("matchLabels", EMPTY)}
        claim.metadata.annotations = given.get("annotations", {})
        if owner.spec.persistent_volume_claim_retention_policy.when_deleted == "Delete":
            claim.metadata.owner_references = [owner.as_owner()]
        try:
            if not self.client.find(PersistentVolumeClaim, claim.key):  # or a quota would be charged for it again
                self.client.create(claim)
        except AlreadyExists:
            pass
        except ApiError as error:
            self._warn(owner, f"Claim {claim.name} for Pod {pod_name}", error)
            self._warn(owner, f"Pod {pod_name}", f"failed to create PVC {claim.name}: {error}")
            raise
        return claim.name

    def _tie_claims(self, owner: StatefulSet, pods: list[Pod]) -> None:
        """Gives each claim the owner with which the retention policy says that it goes, if any."""
        policy = owner.spec.persistent_volume_claim_retention_policy
        for pod in pods:
            holder: Object | None = owner if policy.when_deleted == "Delete" else None
            if policy.when_scaled == "Delete" and self.place_of(pod) not in _ordinals(owner):
                holder = pod
            for template in _claim_templates(owner):
                claim = self.client.find(
                    PersistentVolumeClaim, f"{pod.namespace}/{template['metadata']['name']}-{pod.name}"
                )
                if claim is None:
                    continue
                references = [each for each in claim.metadata.owner_references if each.uid not in (owner.uid, pod.uid)]
                references += [holder.as_owner()] if holder else []
                if references != claim.metadata.owner_references:
                    patch_metadata(self.client, claim, ownerReferences=[each.raw for each in references])

    def _delete(self, owner: StatefulSet, pod: Pod) -> None:
        if not pod.deleting:
            self.delete_child(owner, pod)
            message = f"delete Pod {pod.name} in StatefulSet {owner.name} successful"
            self.recorder.normal(owner, "SuccessfulDelete", message)


def _status(owner: StatefulSet, pods: Census[Pod]) -> Json:
    latest = revision_name(owner)
    rolled_out = pods.count(("at", latest)) == pods.count("ready") == len(pods) == owner.size
    current = owner.status.current_revision or latest
    if rolled_out and owner.spec.update_strategy.type == "RollingUpdate":
        current = latest
    optional = {
        "observedGeneration": owner.metadata.generation,
        "readyReplicas": pods.count("ready"),
        "currentReplicas": pods.count(("at", current)),
        "updatedReplicas": pods.count(("at", latest)),
        "currentRevision": current,
        "updateRevision": latest,
    }
    counts = {"replicas": len(pods), "availableReplicas": pods.count("available"), "collisionCount": 0}
    return {**counts, **without_empty(optional)}


def _ordinals(owner: StatefulSet) -> range:
    start = owner.spec.raw.get("ordinals", EMPTY).get("start", 0)
    return range(start, start + owner.size)


def _in_order(owner: StatefulSet) -> bool:
    return bool(owner.spec.pod_management_policy != "Parallel")


def _partition(owner: StatefulSet) -> int:
    return owner.spec.update_strategy.rolling_update.partition or 0


def _claim_templates(owner: StatefulSet) -> list[Json]:
    return list(owner.spec.raw.get("volumeClaimTemplates", ()))
