"""Keeps the text of each Greeting in a ConfigMap. In production: `kopf run greeter.py`."""

import kopf
from kubernetes.client import CoreV1Api


@kopf.on.create("greetings")
def create(name, namespace, spec, patch, **_):
    config_map = {"metadata": {"name": name}, "data": {"text": f"Hello, {spec['to']}!"}}
    kopf.adopt(config_map)
    CoreV1Api().create_namespaced_config_map(namespace, config_map)
    patch.status["phase"] = "Delivered"


@kopf.on.update("greetings", field="spec.to")
def update(name, namespace, new, **_):
    CoreV1Api().patch_namespaced_config_map(name, namespace, {"data": {"text": f"Hello, {new}!"}})
