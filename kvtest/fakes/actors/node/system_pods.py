"""The pods that each node has in `kube-system`. They are static pods, so drains leave them, and they obey no fate."""

from __future__ import annotations

from kvtest.api.core import Node, Pod
from kvtest.fakes.actors.edits import condition
from kvtest.fakes.actors.node.kubelet import address_of

_MIRROR = {"kubernetes.io/config.mirror": "kvtest", "kubernetes.io/config.source": "file"}
_CONDITIONS = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")


def system_pods(node: Node, version: str) -> list[Pod]:
    return [
        _static_pod(node, "coredns", "kube-dns", "registry.k8s.io/coredns/coredns:v1.11.3"),
        _static_pod(node, "kube-proxy", "kube-proxy", f"registry.k8s.io/kube-proxy:{version}"),
    ]


def is_system_pod(pod: Pod) -> bool:
    return pod.annotations.get("kubernetes.io/config.mirror") == "kvtest"


def _static_pod(node: Node, name: str, app: str, image: str) -> Pod:
    container, address = {"name": name, "image": image}, address_of(node)
    running = {"imageID": "", "ready": True, "started": True, "restartCount": 0, "state": {"running": {}}}
    return Pod(
        metadata={
            "namespace": "kube-system",
            "name": f"{name}-{node.name}",
            "labels": {"k8s-app": app},
            "annotations": dict(_MIRROR),
        },
        spec={
            "nodeName": node.name,
            "hostNetwork": True,
            "tolerations": [{"operator": "Exists"}],
            "containers": [container],
        },
        status={
            "phase": "Running",
            "hostIP": address,
            "podIP": address,
            "conditions": [condition(each, True) for each in _CONDITIONS],
            "containerStatuses": [container | running],
        },
    )
