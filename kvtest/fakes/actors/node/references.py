"""The Secrets, ConfigMaps and claims that a pod cannot start without, and the kubelet's words for their absence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from kvtest.api.core import PersistentVolumeClaim, Pod
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import Object

_NO_KEY_TO_MOUNT = {
    "Secret": "references non-existent secret key",
    "ConfigMap": "configmap references non-existent config key",
}


@dataclass(frozen=True)
class Reference:
    kind: str
    name: str
    keys: tuple[str, ...] = ()
    volume: str = ""
    """The volume that needs it, or else:"""
    container: str = ""

    def complaint(self, namespace: str, found: Object | None) -> str:
        """Empty if `found` will do."""
        if self.kind == "PersistentVolumeClaim":
            if isinstance(found, PersistentVolumeClaim) and found.status.phase == "Bound":
                return ""
            why = f'failed to fetch PVC from API server: persistentvolumeclaims "{self.name}" not found'
            why = f"error processing PVC {namespace}/{self.name}: {'PVC is not bound' if found else why}"
            return (
                f"Unable to attach or mount volumes: unmounted volumes=[{self.volume}], unattached volumes=[], "
                f"failed to process volumes=[{self.volume}]: {why}"
            )
        why = self._missing_key(namespace, found) if found else f'{self.kind.lower()} "{self.name}" not found'
        return f'MountVolume.SetUp failed for volume "{self.volume}" : {why}' if why and self.volume else why

    def _missing_key(self, namespace: str, found: Object) -> str:
        for key in self.keys:
            if key in found.raw.get("data", EMPTY):
                continue
            if not self.volume:
                return f"couldn't find key {key} in {self.kind} {namespace}/{self.name}"
            if key not in found.raw.get("binaryData", EMPTY):
                return f"{_NO_KEY_TO_MOUNT[self.kind]}: {key}"
        return ""


def references(pod: Pod) -> Iterator[Reference]:
    """None that is optional, and no volume that no container uses."""
    spec = pod.raw["spec"]
    containers = (*spec.get("initContainers", ()), *spec["containers"])
    used = {
        use["name"] for each in containers for use in (*each.get("volumeMounts", ()), *each.get("volumeDevices", ()))
    }
    for volume in spec.get("volumes", ()):
        if volume["name"] in used:
            yield from _of_volume(volume)
    for container in containers:
        yield from _of_environment(container)


def _of_volume(volume: Json) -> Iterator[Reference]:
    if claim := volume.get("persistentVolumeClaim"):
        yield Reference("PersistentVolumeClaim", claim["claimName"], volume=volume["name"])
    for source in (volume, *(volume.get("projected", EMPTY).get("sources") or ())):
        for kind, named in _required(source, Secret="secret", ConfigMap="configMap"):
            keys = tuple(item["key"] for item in named.get("items", ()))
            yield Reference(kind, named.get("secretName") or named.get("name", ""), keys, volume=volume["name"])


def _of_environment(container: Json) -> Iterator[Reference]:
    for source in container.get("envFrom", ()):
        for kind, named in _required(source, Secret="secretRef", ConfigMap="configMapRef"):
            yield Reference(kind, named.get("name", ""), container=container["name"])
    for variable in container.get("env", ()):
        source = variable.get("valueFrom", EMPTY)
        for kind, named in _required(source, Secret="secretKeyRef", ConfigMap="configMapKeyRef"):
            yield Reference(kind, named.get("name", ""), (named["key"],), container=container["name"])


def _required(source: Json, **fields: str) -> Iterator[tuple[str, Json]]:
    for kind, field in fields.items():
        if field in source and not source[field].get("optional"):
            yield kind, source[field]
