"""What the server accepts in a pod or a template, but warns of."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import accumulate

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.advice import OLD_NODE_LABELS, node_terms, old_labels, old_volume, sloppy_ips
from kvtest.fakes.apiserver.kinds.parts.claim_spec import claim_warnings
from kvtest.fakes.apiserver.kinds.parts.resources import fractional_bytes
from kvtest.fakes.apiserver.kinds.parts.shapes import dig, found_at
from kvtest.fakes.apiserver.kinds.pod.scheduling import PREFERRED, REQUIRED
from kvtest.fakes.apiserver.kinds.pod.security import APP_ARMOR_ANNOTATION, CONTAINER_LISTS, SECCOMP_ANNOTATIONS
from kvtest.schema import names
from kvtest.schema.fields import quote

APP_ARMOR_ADVICE = 'deprecated since v1.30; use the "appArmorProfile" field instead'
_OLD_ANNOTATIONS = {
    "scheduler.alpha.kubernetes.io/critical-pod": 'non-functional in v1.16+; use the "priorityClassName" field instead',
    "security.alpha.kubernetes.io/sysctls": 'non-functional in v1.11+; use the "sysctls" field instead',
    "security.alpha.kubernetes.io/unsafe-sysctls": 'non-functional in v1.11+; use the "sysctls" field instead',
}
# The name by which a warning knows each source of files, and the field that names its object.
_FILE_SOURCES = {
    "configMap": ("ConfigMap", "name"),
    "secret": ("Secret", "secretName"),
    "downwardAPI": ("DownwardAPI", ""),
    "serviceAccountToken": ("ServiceAccountToken", ""),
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
        if label in OLD_NODE_LABELS:
            yield f"{prefix}spec.nodeSelector[{label}]: {OLD_NODE_LABELS[label]}"
    if "affinity" in spec or "topologySpreadConstraints" in spec:
        yield from _placement_warnings(spec, f"{prefix}spec", minor)
    for index, volume in enumerate(spec.get("volumes", ())):
        yield from _volume_warnings(volume, f"{prefix}spec.volumes[{index}]", minor)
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
    if annotations := pod.get("metadata", EMPTY).get("annotations"):
        yield from _annotation_warnings(annotations, spec, prefix, minor)
    for key in ("initContainers", "containers"):
        for index, container in enumerate(spec.get(key) or ()):
            if container.get("resources") or "env" in container:
                yield from _container_warnings(container, f"{prefix}spec.{key}[{index}]", minor)
    yield from _port_warnings(spec, f"{prefix}spec", minor)
    if spec["terminationGracePeriodSeconds"] < 0:
        advice = "must be >= 0; negative values are invalid and will be treated as 1"
        yield f"{prefix}spec.terminationGracePeriodSeconds: {advice}"
    if "dnsConfig" in spec or "hostAliases" in spec:
        yield from sloppy_ips(spec, minor, "dnsConfig.nameservers.*", "hostAliases.*.ip", path=f"{prefix}spec")


def _annotation_warnings(annotations: Json, spec: Json, prefix: str, minor: int) -> Iterator[str]:
    """An annotation that only repeats a field is let be."""
    of_pod, of_container = SECCOMP_ANNOTATIONS
    holders = {of_pod: spec} | {
        start + each.get("name", ""): each
        for key in CONTAINER_LISTS
        for each in spec.get(key) or ()
        for start in (of_container, APP_ARMOR_ANNOTATION)
    }
    for key in annotations:
        path, context = f"{prefix}metadata.annotations[{key}]", holders.get(key, EMPTY).get("securityContext", EMPTY)
        if key in _OLD_ANNOTATIONS:
            yield f"{path}: {_OLD_ANNOTATIONS[key]}"
        elif key.startswith(APP_ARMOR_ANNOTATION):
            if minor >= 30 and prefix and "appArmorProfile" not in context:
                yield f"{path}: {APP_ARMOR_ADVICE}"
        elif key in holders and "seccompProfile" not in context:
            yield f'{path}: non-functional in v1.27+; use the "seccompProfile" field instead'


def _placement_warnings(spec: Json, path: str, minor: int) -> Iterator[str]:
    for terms in (f"{REQUIRED}.nodeSelectorTerms.*", f"{PREFERRED}.*.preference"):
        yield from node_terms(spec, f"affinity.nodeAffinity.{terms}", path, minor)
    yield from old_labels(spec, "topologySpreadConstraints.*.topologyKey", path)
    patterns = [
        f"affinity.{side}.{terms}"
        for side in ("podAffinity", "podAntiAffinity")
        for terms in (f"{REQUIRED}.*", f"{PREFERRED}.*.podAffinityTerm")
    ]
    for pattern in ("topologySpreadConstraints.*", *patterns):
        for where, term in found_at(spec, pattern, path):
            if "labelSelector" not in term:
                yield f"{where}.labelSelector: a null labelSelector results in matching no pod"


def _volume_warnings(volume: Json, path: str, minor: int) -> Iterator[str]:
    yield from old_volume(volume, path)
    if "gitRepo" in volume:
        yield f"{path}.gitRepo: deprecated in v1.11" + (", and disabled by default in v1.33+" if minor >= 33 else "")
    for where, claim in found_at(volume, "ephemeral.volumeClaimTemplate.spec", path):
        yield from claim_warnings(claim, where)
    if minor < 32:
        return
    name = f"volume {quote(volume['name'])}"
    for source, files in _files(volume):
        yield from (
            f"{name} ({source}): overlapping paths: {pair}" for pair in _overlaps([(file, "") for file in files])
        )
    projections = dig(volume, "projected.sources", ())
    if not all(projections):
        yield f"{name} (Projected) has no sources provided"
    projected = [(file, f" ({source})") for each in projections for source, files in _files(each) for file in files]
    yield from (f"{name} (Projected): overlapping paths: {pair}" for pair in _overlaps(projected))


def _files(holder: Json) -> Iterator[tuple[str, list[str]]]:
    for key, (label, name_key) in _FILE_SOURCES.items():
        if source := holder.get(key):
            name = f" {quote(source.get(name_key) or source.get('name', ''))}" if name_key else ""
            yield label + name, [item["path"] for item in source.get("items", [source]) if "path" in item]


def _overlaps(files: list[tuple[str, str]]) -> Iterator[str]:
    """Each file, with every earlier one that is at its path, above it or below it."""
    at: dict[str, dict[str, None]] = {}
    below: dict[str, dict[str, None]] = {}
    for file, source in files:
        *folders, own = accumulate(posixpath.normpath(file).split("/"), posixpath.join)
        shown = quote(own) + source
        for others in (*(at.get(each, ()) for each in (*folders, own)), below.get(own, ())):
            yield from (f"{shown} with {other}" for other in others)
        at.setdefault(own, {})[shown] = None
        for folder in folders:
            below.setdefault(folder, {})[shown] = None


def _container_warnings(container: Json, path: str, minor: int) -> Iterator[str]:
    for name in ("memory", "ephemeral-storage"):
        for bound in ("limits", "requests"):
            quantity = container.get("resources", EMPTY).get(bound, EMPTY).get(name)
            yield from fractional_bytes(quantity, f"{path}.resources.{bound}[{name}]")
    consequence = ", which may be dropped when using apply" if minor >= 30 else ""
    for index, name in _repeats(container.get("env", ()), "name"):
        yield f"{path}.env[{index}]: hides previous definition of {name}{consequence}"


def _port_warnings(spec: Json, path: str, minor: int) -> Iterator[str]:
    ports = [
        (f"{path}.{key}[{index}].ports[{position}]", port)
        for key in ("initContainers", "containers")
        for index, container in enumerate(spec.get(key) or ())
        for position, port in enumerate(container.get("ports", ()))
    ]
    alike: dict[tuple[int, str], list[tuple[str, Json]]] = {}
    named: dict[str, str] = {}
    for where, port in ports:
        if "hostIP" in port and "hostPort" not in port:
            shown = "{{Name:{name} HostPort:0 ContainerPort:{containerPort} Protocol:{protocol} HostIP:{hostIP}}}"
            yield f"{where}: hostIP set without hostPort: {shown.format_map({'name': '', **port})}"
        others = alike.setdefault((port["containerPort"], port["protocol"]), [])
        for there, other in others:
            if clash := _clash(port, other):
                yield f"{where}: {clash} port definition with {there}"
        others.append((where, port))
        if minor >= 34 and "name" in port and (first := named.setdefault(port["name"], where)) != where:
            consequence = f"services and probes that select ports by name will use {first}"
            yield f"{where}: duplicate port name {quote(port['name'])} with {first}, {consequence}"


def _clash(port: Json, other: Json) -> str:
    if all(port.get(key) == other.get(key) for key in ("hostIP", "hostPort")):
        return "duplicate"
    if "hostPort" not in port or "hostPort" not in other:
        return "overlapping"
    is_ambiguous = port["hostPort"] == other["hostPort"] and ("hostIP" in port) != ("hostIP" in other)
    return "dangerously ambiguous" if is_ambiguous else ""
