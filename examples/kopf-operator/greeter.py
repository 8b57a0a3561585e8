"""Keeps the text of each Greeting in a ConfigMap. In production: `kopf run greeter.py`."""

from http import HTTPStatus

import kopf
from kubernetes.client import ApiException, CoreV1Api


@kopf.on.create("greetings")
@kopf.on.update("greetings", field="spec.to")
def deliver(name, namespace, spec, patch, **_):
    config_map = {"metadata": {"name": name}, "data": {"text": f"Hello, {spec['to']}!"}}
    kopf.adopt(config_map)
    try:
        CoreV1Api().create_namespaced_config_map(namespace, config_map)
    except ApiException as error:
        if error.status != HTTPStatus.CONFLICT:
            raise
        # The Greeting has changed, or this is a retry of a create whose reply was lost.
        CoreV1Api().patch_namespaced_config_map(name, namespace, config_map)
    patch.status["phase"] = "Delivered"
