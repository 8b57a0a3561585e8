"""Pods as workloads make and count them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from kvtest.api.core import Pod
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.times import parse_time
from kvtest.api.workloads import Workload

REVISION_LABEL = "controller-revision-hash"
_SPELLS_NO_WORDS = "bcdfghjklmnpqrstvwxz2456789"


def template_hash(template: Json) -> str:
    digest = hashlib.sha256(json.dumps(template, sort_keys=True).encode()).digest()
    return "".join(_SPELLS_NO_WORDS[byte % len(_SPELLS_NO_WORDS)] for byte in digest[:10])


def pod_from(template: Json, owner: Workload, labels: Mapping[str, str] = EMPTY) -> Pod:
    """Its metadata and the top of its spec may be edited."""
    given = template.get("metadata", EMPTY)
    pod = Pod(metadata={"generateName": f"{owner.name}-"})
    pod.metadata.labels = {**given.get("labels", EMPTY), **labels}
    pod.metadata.annotations = given.get("annotations", {})
    pod.metadata.finalizers = given.get("finalizers", [])
    pod.raw["spec"] = dict(template["spec"])
    return pod


def is_active(pod: Pod) -> bool:
    return not pod.finished and not pod.deleting


def is_ready(pod: Pod) -> bool:
    return pod.status.is_true("Ready")


def value_of(pod: Pod) -> tuple[Any, ...]:
    """The pod with the lowest is the first to go. Its key comes last."""
    cost = int(pod.annotations.get("controller.kubernetes.io/pod-deletion-cost", 0))
    age = -parse_time(pod.metadata.creation_timestamp)
    return bool(pod.spec.node_name), pod.status.phase == "Running", is_ready(pod), cost, age, pod.key
