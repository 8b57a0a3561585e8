"""The kubelet of `complete=True`. It records events, and starts nothing before what that refers to is there.

What a pod lacks is looked for again as soon as an object of that name changes, where a real kubelet polls.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from kvtest.api.core import ConfigMap, PersistentVolumeClaim, Pod, Secret
from kvtest.api.objects import Object
from kvtest.fakes.actors.node.events import events_between
from kvtest.fakes.actors.node.kubelet import Kubelet
from kvtest.fakes.actors.node.machines import Machines
from kvtest.fakes.actors.node.references import Reference, references
from kvtest.fakes.actors.node.system_pods import is_system_pod
from kvtest.fakes.apiserver.subresources.logs import Logs
from kvtest.runtime import Context


def _referred_to(pod: Pod) -> list[str]:
    return [f"{each.kind} {pod.namespace}/{each.name}" for each in references(pod)]


class CompleteKubelet(Kubelet):
    def __init__(
        self, context: Context, machines: Machines, *, job_seconds: float, logs: Logs | None, minor: int
    ) -> None:
        super().__init__(context, machines, job_seconds=job_seconds, logs=logs)
        self._minor = minor
        self._referring_to = self._pods.index(_referred_to)
        self._caches_by_kind = {kind.KIND.name: self.watch(kind) for kind in (Secret, ConfigMap, PersistentVolumeClaim)}
        for cache in self._caches_by_kind.values():
            cache.on_change(self._referent_changed)

    def _can_mount(self, pod: Pod) -> bool:
        if "podIP" in pod.status.raw:
            return True
        complaints = [complaint for reference, complaint in self._unmet(pod) if reference.volume]
        for complaint in complaints if not pod.deleting else ():
            self.recorder.warning(pod, "FailedMount", complaint)
        return not complaints

    def _config_errors(self, pod: Pod) -> Mapping[str, str]:
        return {reference.container: complaint for reference, complaint in reversed(list(self._unmet(pod)))}

    def _reported(self, old: Pod, new: Pod) -> None:
        for event in events_between(old, new, self._minor):
            self.recorder.record(new, *event)

    def sync(self, key: str) -> None:
        if (pod := self._pods.get(key)) and (pod.deleting or not is_system_pod(pod)):
            super().sync(key)

    def _unmet(self, pod: Pod) -> Iterator[tuple[Reference, str]]:
        for reference in references(pod):
            cache, key = self._caches_by_kind[reference.kind], f"{pod.namespace}/{reference.name}"
            if complaint := reference.complaint(pod.namespace, cache.get(key)):
                yield reference, complaint

    def _referent_changed(self, obj: Object) -> None:
        for pod in self._referring_to[f"{obj.kind} {obj.key}"]:
            self._pod_changed(pod)
