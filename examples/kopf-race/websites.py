"""Keeps one Pod running for each Website. It has a bug that its test does not show."""

import kopf
from kubernetes.client import CoreV1Api


@kopf.index("pods", labels={"website": kopf.PRESENT})
def servers(namespace, name, labels, **_):
    return {(namespace, labels["website"]): name}


@kopf.timer("websites", interval=5)
def keep_serving(namespace, name, servers, patch, **_):
    if (namespace, name) in servers:
        patch.status["phase"] = "Deployed"
        return
    pod = {"metadata": {"labels": {"website": name}}, "spec": {"containers": [{"name": "web", "image": "nginx"}]}}
    kopf.adopt(pod)
    CoreV1Api().create_namespaced_pod(namespace, pod)
