"""What a pod's spec asks of a node, whoever else runs there."""

from __future__ import annotations

import math
from collections import Counter
from functools import lru_cache

from kvtest.api.core import Node
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.quantity import parse_quantity
from kvtest.api.syntax.selectors import Requirement

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def selects(spec: Json, node: Node) -> bool:
    """Whether the node meets the node selector and the required node affinity."""
    labels = node.labels
    if any(labels.get(name) != value for name, value in spec.get("nodeSelector", EMPTY).items()):
        return False
    required = spec.get("affinity", EMPTY).get("nodeAffinity", EMPTY).get(REQUIRED)
    return required is None or any(_meets(term, node) for term in required.get("nodeSelectorTerms") or ())


def only_node_for(spec: Json) -> str:
    """The one that its affinity names, as that of a DaemonSet's pod does, if any."""
    required = spec.get("affinity", EMPTY).get("nodeAffinity", EMPTY).get(REQUIRED) or EMPTY
    match required.get("nodeSelectorTerms"):
        case [{"matchFields": [{"operator": "In", "values": [str(name)]}]}]:
            return name
    return ""


def _meets(term: Json, node: Node) -> bool:
    facts = {"matchExpressions": node.labels, "matchFields": {"metadata.name": node.name}}
    verdicts = [
        Requirement(each["key"], each["operator"], tuple(each.get("values", ()))).matches(known)
        for part, known in facts.items()
        for each in term.get(part, ())
    ]
    return bool(verdicts) and all(verdicts)


def covers(toleration: Json, taint: Json) -> bool:
    if any(toleration.get(field, taint[field]) != taint[field] for field in ("key", "effect")):
        return False
    return toleration.get("operator") == "Exists" or toleration.get("value") == taint.get("value")


def tolerates(spec: Json, taint: Json) -> bool:
    return any(covers(toleration, taint) for toleration in spec.get("tolerations", ()))


def untolerated(spec: Json, node: Node, effects: tuple[str, ...] = ("NoSchedule", "NoExecute")) -> Json | None:
    """The first of the node's taints that keeps the pod away."""
    taints = node.spec.raw.get("taints", ())
    return next((taint for taint in taints if taint["effect"] in effects and not tolerates(spec, taint)), None)


def requests_of(spec: Json) -> Counter[str]:
    """In thousandths. Init containers run one at a time, each beside the sidecars that started before it."""
    running: Counter[str] = Counter()
    peak: Counter[str] = Counter()
    for container in spec.get("initContainers", ()):
        if container.get("restartPolicy") == "Always":
            running += _requested_by(container)
        else:
            peak |= running + _requested_by(container)
    for container in spec["containers"]:
        running.update(_requested_by(container))
    running |= peak
    running.update(in_thousandths(spec.get("overhead", EMPTY)), pods=1000)
    return running


def _requested_by(container: Json) -> Counter[str]:
    return in_thousandths(container.get("resources", EMPTY).get("requests", EMPTY))


def in_thousandths(amounts: Json) -> Counter[str]:
    return Counter({resource: _thousandths(amount) for resource, amount in amounts.items()})


@lru_cache(maxsize=1024)
def _thousandths(amount: str) -> int:
    return math.ceil(parse_quantity(amount) * 1000)


def host_ports_of(spec: Json) -> frozenset[tuple[str, int]]:
    ports = (port for container in spec["containers"] for port in container.get("ports", ()))
    return frozenset((port.get("protocol", "TCP"), port["hostPort"]) for port in ports if port.get("hostPort"))
