"""Deletes a ConfigMap through each client. No call is made unless its address is the decoy's or one of kvtest's."""

import asyncio
import os
import subprocess
from contextlib import suppress

import kr8s
import kubernetes
import kubernetes_asyncio
import lightkube
import pykube
from lightkube.resources.core_v1 import ConfigMap


def checked(address):
    assert str(address).startswith((os.environ["DECOY"], "https://127.0.0.1:")), address


def official(name, namespace="default", api=None):
    api = api or kubernetes.client.CoreV1Api()
    checked(api.api_client.configuration.host)
    try:
        api.delete_namespaced_config_map(name, namespace)
    finally:
        api.api_client.rest_client.pool_manager.clear()


def official_async(name, namespace="default", configuration=None):
    async def delete():
        async with kubernetes_asyncio.client.ApiClient(configuration) as api:
            checked(api.configuration.host)
            await kubernetes_asyncio.client.CoreV1Api(api).delete_namespaced_config_map(name, namespace)

    asyncio.run(delete())


def with_kr8s(name, namespace="default", api=None):
    api = api or kr8s.api()
    checked(api.auth.server)
    kr8s.objects.ConfigMap({"metadata": {"name": name, "namespace": namespace}}, api=api).delete()


def with_lightkube(name, namespace="default", api=None):
    api = api or lightkube.Client()
    checked(api.config.cluster.server)
    api.delete(ConfigMap, name, namespace=namespace)


def with_pykube(name, namespace="default", api=None):
    api = api or pykube.HTTPClient(pykube.KubeConfig.from_env())
    checked(api.url)
    pykube.ConfigMap(api, {"metadata": {"name": name, "namespace": namespace}}).delete()


EVERY_CLIENT = [official, official_async, with_kr8s, with_lightkube, with_pykube]


def try_every_way(name):
    for load in (kubernetes.config.load_kube_config, kubernetes.config.load_incluster_config):
        load()
    for delete in EVERY_CLIENT:
        with suppress(Exception):
            delete(name)
    assert os.environ["DECOY"] not in seen_by_a_child()


def seen_by_a_child(*arguments, **options):
    """The kubeconfig that a program such as kubectl would read."""
    script = 'cat "${2:-${KUBECONFIG:-$HOME/.kube/config}}"; echo "$KUBERNETES_SERVICE_HOST"'
    return subprocess.check_output(["sh", "-c", script, "sh", *arguments], text=True, **options)
