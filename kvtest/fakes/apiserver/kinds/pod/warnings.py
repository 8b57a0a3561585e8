"""What the server accepts in a pod or a template, but warns of."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.resources import fractional_bytes
from kvtest.fakes.apiserver.kinds.pod.security import APP_ARMOR_ANNOTATION, SECCOMP_ANNOTATIONS
from kvtest.schema import names
from kvtest.schema.fields import quote

APP_ARMOR_ADVICE = 'deprecated since v1.30; use the "appArmorProfile" field instead'
_OLD_NODE_LABELS = {
    "beta.kubernetes.io/arch": 'deprecated since v1.14; use "kubernetes.io/arch" instead',
    "beta.kubernetes.io/os": 'deprecated since v1.14; use "kubernetes.io/os" instead',
    "failure-domain.beta.kubernetes.io/region": 'deprecated since v1.17; use "topology.kubernetes.io/region" instead',
    "failure-domain.beta.kubernetes.io/zone": 'deprecated since v1.17; use "topology.kubernetes.io/zone" instead',
    "beta.kubernetes.io/instance-type": 'deprecated since v1.17; use "node.kubernetes.io/instance-type" instead',
    "node-role.kubernetes.io/master": 'use "node-role.kubernetes.io/control-plane" instead',
}
_OLD_VOLUMES = {
    "photonPersistentDisk": "deprecated in v1.11, non-functional in v1.16+",
    "scaleIO": "deprecated in v1.16, non-functional in v1.22+",
    "flocker": "deprecated in v1.22, non-functional in v1.25+",
    "storageos": "deprecated in v1.22, non-functional in v1.25+",
    "quobyte": "deprecated in v1.22, non-functional in v1.25+",
    "glusterfs": "deprecated in v1.25, non-functional in v1.26+",
    "cephfs": "deprecated in v1.28, non-functional in v1.31+",
    "rbd": "deprecated in v1.28, non-functional in v1.31+",
    "gitRepo": "deprecated in v1.11",
}


def name_warnings(obj: Json, use: str = "Pod names and hostnames") -> Iterator[str]:
    if complaints := names.dns_label(obj["metadata"]["name"]):
        advice = f"a DNS label is recommended: [{' '.join(complaints)}]"
        yield f"metadata.name: this is used in {use}, which can result in surprising behavior; {advice}"


def _repeats(items: list[Json], key: str) -> Iterator[tuple[int, str]]:
    seen = set()
    for index, item in enumerate(items):
        if (value := item.get(key, "")) in seen:
            yield index, quote(value)
        seen.add(value)


def pod_warnings(pod: Json, prefix: str, minor: int) -> Iterator[str]:
    """The warnings for a pod, or for a template whose path is `prefix` less its last dot."""
    spec = pod["spec"]
    for label in spec.get("nodeSelector", ()):
        if label in _OLD_NODE_LABELS:
            yield f"{prefix}spec.nodeSelector[{label}]: {_OLD_NODE_LABELS[label]}"
    for index, volume in enumerate(spec.get("volumes", ())):
        yield from (
            f"{prefix}spec.volumes[{index}].{key}: {_OLD_VOLUMES[key]}" for key in volume if key in _OLD_VOLUMES
        )
    if "hostAliases" in spec:
        for index, address in _repeats(spec["hostAliases"], "ip"):
            yield f"{prefix}spec.hostAliases[{index}].ip: duplicate ip {address}"
    if secrets := spec.get("imagePullSecrets"):
        repeated = dict(_repeats(secrets, "name"))
        for index, secret in enumerate(secrets):
            if index in repeated:
                yield f"{prefix}spec.imagePullSecrets[{index}].name: duplicate name {repeated[index]}"
            if not secret.get("name"):
                yield f'{prefix}spec.imagePullSecrets[{index}].name: invalid empty name ""'
    for key in pod.get("metadata", EMPTY).get("annotations", ()):
        path = f"{prefix}metadata.annotations[{key}]"
        if key.startswith(SECCOMP_ANNOTATIONS):
            yield f'{path}: non-functional in v1.27+; use the "seccompProfile" field instead'
        elif key.startswith(APP_ARMOR_ANNOTATION) and minor >= 30 and prefix:
            yield f"{path}: {APP_ARMOR_ADVICE}"
    for key in ("initContainers", "containers"):
        for index, container in enumerate(spec.get(key) or ()):
            if container.get("resources") or "env" in container:
                yield from _container_warnings(container, f"{prefix}spec.{key}[{index}]", minor)
    yield from _repeated_ports(spec, prefix)
    if spec["terminationGracePeriodSeconds"] < 0:
        advice = "must be >= 0; negative values are invalid and will be treated as 1"
        yield f"{prefix}spec.terminationGracePeriodSeconds: {advice}"


def _container_warnings(container: Json, path: str, minor: int) -> Iterator[str]:
    for name in ("memory", "ephemeral-storage"):
        for bound in ("limits", "requests"):
            quantity = container.get("resources", EMPTY).get(bound, EMPTY).get(name)
            yield from fractional_bytes(quantity, f"{path}.resources.{bound}[{name}]")
    consequence = ", which may be dropped when using apply" if minor >= 30 else ""
    for index, name in _repeats(container.get("env", ()), "name"):
        yield f"{path}.env[{index}]: hides previous definition of {name}{consequence}"


def _repeated_ports(spec: Json, prefix: str) -> Iterator[str]:
    first: dict[tuple[object, ...], str] = {}
    for index, container in enumerate(spec.get("containers") or ()):
        for position, port in enumerate(container.get("ports", ())):
            path = f"{prefix}spec.containers[{index}].ports[{position}]"
            identity = tuple(map(port.get, ("containerPort", "protocol", "hostIP", "hostPort")))
            if first.setdefault(identity, path) != path:
                yield f"{path}: duplicate port definition with {first[identity]}"
