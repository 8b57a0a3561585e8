"""What the server fills into a pod spec, and what it drops from one."""

from __future__ import annotations

import re
from functools import lru_cache

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.claim_spec import CLAIM_DEFAULTS, CLAIM_GATES
from kvtest.fakes.apiserver.kinds.parts.defaults import NOT_YET, Defaults, Gates, inside, ungated
from kvtest.fakes.apiserver.kinds.parts.resources import round_up
from kvtest.fakes.apiserver.kinds.parts.shapes import without
from kvtest.fakes.apiserver.kinds.pod.security import CONTAINER_LISTS

_NAME = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_IMAGE = re.compile(
    rf"(?P<name>(?:[-.a-zA-Z0-9]+(?::[0-9]+)?/)?{_NAME}(?:/{_NAME})*)"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?:@(?P<digest>sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}))?",
    re.ASCII,
)


@lru_cache(maxsize=256)
def _pull_policy(image: str) -> str:
    match = _IMAGE.fullmatch(image) if len(image) < 1024 and not re.fullmatch("[0-9a-f]{64}", image) else None
    latest = match and len(match["name"]) <= 255 and (match["tag"] == "latest" or not (match["tag"] or match["digest"]))
    return "Always" if latest else "IfNotPresent"


def _image_pull_policy(container: Json) -> None:
    if "imagePullPolicy" not in container:
        container["imagePullPolicy"] = _pull_policy(container.get("image", ""))


def _empty_dir(volume: Json) -> None:
    if volume.keys() <= {"name"}:
        volume["emptyDir"] = {}


def _service_account(spec: Json) -> None:
    if name := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = name


_FILE_MODE = 0o644
_HTTP = Defaults(path="/", scheme="HTTP")
_HOOK = Defaults(httpGet=_HTTP)
_PROBE = Defaults(
    httpGet=_HTTP, grpc=Defaults(service=""), timeoutSeconds=1, periodSeconds=10, successThreshold=1, failureThreshold=3
)
_FIELD_REF = Defaults(fieldRef=Defaults(apiVersion="v1"))
_RESOURCES = Defaults(limits=round_up, requests=round_up)
_CONTAINER = Defaults(
    _image_pull_policy,
    terminationMessagePath="/dev/termination-log",
    terminationMessagePolicy="File",
    ports=Defaults(protocol="TCP"),
    env=Defaults(valueFrom=_FIELD_REF),
    resources=_RESOURCES,
    livenessProbe=_PROBE,
    readinessProbe=_PROBE,
    startupProbe=_PROBE,
    lifecycle=Defaults(postStart=_HOOK, preStop=_HOOK),
)
STORAGE_DEFAULTS = Defaults(
    hostPath=Defaults(type=""),
    iscsi=Defaults(iscsiInterface="default"),
    rbd=Defaults(pool="rbd", user="admin", keyring="/etc/ceph/keyring"),
    azureDisk=Defaults(cachingMode="ReadWrite", fsType="ext4", readOnly=False, kind="Shared"),
    scaleIO=Defaults(storageMode="ThinProvisioned", fsType="xfs"),
)
"""For the sources that pods and PersistentVolumes have in common."""
_PROJECTION = Defaults(downwardAPI=Defaults(items=_FIELD_REF), serviceAccountToken=Defaults(expirationSeconds=3600))
_VOLUME = Defaults(
    _empty_dir,
    STORAGE_DEFAULTS,
    secret=Defaults(defaultMode=_FILE_MODE),
    configMap=Defaults(defaultMode=_FILE_MODE),
    downwardAPI=Defaults(defaultMode=_FILE_MODE, items=_FIELD_REF),
    projected=Defaults(defaultMode=_FILE_MODE, sources=_PROJECTION),
    ephemeral=Defaults(volumeClaimTemplate=Defaults(spec=CLAIM_DEFAULTS)),
)
SPEC_DEFAULTS = Defaults(
    _service_account,
    restartPolicy="Always",
    terminationGracePeriodSeconds=30,
    dnsPolicy="ClusterFirst",
    securityContext={},
    schedulerName="default-scheduler",
    volumes=_VOLUME,
    containers=_CONTAINER,
    initContainers=_CONTAINER,
    ephemeralContainers=_CONTAINER,
    overhead=round_up,
    resources=_RESOURCES,
)
TEMPLATE_DEFAULTS = Defaults(inside("spec", SPEC_DEFAULTS))

_HOOK_GATES: Gates = {"sleep": 30}
_CONTAINER_GATES: Gates = {
    "resizePolicy": 33,
    "securityContext": {"procMount": lambda mount, minor: mount if minor >= 33 else "Default"},
    "restartPolicyRules": NOT_YET,
    "resources": {"claims": 34},
    "env": {"valueFrom": {"fileKeyRef": NOT_YET}},
    "lifecycle": {"postStart": _HOOK_GATES, "preStop": _HOOK_GATES, "stopSignal": NOT_YET},
    "volumeMounts": {"recursiveReadOnly": 31},
}
_TERM_GATES: Gates = {"matchLabelKeys": 31, "mismatchLabelKeys": 31}
_AFFINITY_GATES: Gates = {
    "requiredDuringSchedulingIgnoredDuringExecution": _TERM_GATES,
    "preferredDuringSchedulingIgnoredDuringExecution": {"podAffinityTerm": _TERM_GATES},
}
_SPEC_GATES: Gates = {
    "containers": {**_CONTAINER_GATES, "restartPolicy": lambda policy, minor: policy if minor < 34 else None},
    "initContainers": {
        **_CONTAINER_GATES,
        "restartPolicy": lambda policy, minor: policy if minor < 34 or policy == "Always" else None,
    },
    "ephemeralContainers": _CONTAINER_GATES,
    "volumes": {
        "projected": {"sources": {"clusterTrustBundle": NOT_YET, "podCertificate": NOT_YET}},
        "ephemeral": {"volumeClaimTemplate": {"spec": CLAIM_GATES}},
    },
    "affinity": {"podAffinity": _AFFINITY_GATES, "podAntiAffinity": _AFFINITY_GATES},
    "securityContext": {"supplementalGroupsPolicy": 33, "seLinuxChangePolicy": 33},
    "hostUsers": 33,
    "hostnameOverride": NOT_YET,
    "resourceClaims": 34,
    "resources": 34,
}


def _without_image_volumes(spec: Json) -> Json:
    """They are switched off, and go whole, along with their mounts."""
    dropped = {volume.get("name") for volume in spec.get("volumes", ()) if "image" in volume}
    if not dropped:
        return spec

    def unmounted(holder: Json, key: str) -> Json:
        kept = [item for item in holder.get(key, ()) if item.get("name") not in dropped]
        return {**holder, key: kept} if kept else without(holder, key)

    lists = [key for key in CONTAINER_LISTS if spec.get(key)]
    return unmounted(spec, "volumes") | {key: [unmounted(each, "volumeMounts") for each in spec[key]] for key in lists}


def gated_spec(spec: Json, minor: int) -> Json:
    kept: Json = ungated(_without_image_volumes(spec), _SPEC_GATES, minor)
    return kept


TEMPLATE_GATES: Gates = {"spec": gated_spec}
