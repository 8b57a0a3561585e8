"""Other people's clients, each as its own documentation would have it used."""

import asyncio
import subprocess
import sys
import textwrap

import pytest

from tests.clients.samples import DEPLOYMENT, WIDGET_CRD, config_map, widget

OPERATOR = """
    import kopf
    import kubernetes

    @kopf.on.create("widgets")
    def create(name, namespace, spec, body, patch, **_):
        child = {"metadata": {"name": name}, "data": {"size": str(spec["size"])}}
        kopf.adopt(child)
        kubernetes.client.CoreV1Api().create_namespaced_config_map(namespace, child)
        kopf.info(body, reason="Made", message="with its ConfigMap")
        patch.status["phase"] = "Made"

    @kopf.on.delete("widgets")
    def delete(name, namespace, **_):
        kubernetes.client.CoreV1Api().delete_namespaced_config_map(name, namespace)
"""


def test_a_kopf_operator(cluster, spawn, tmp_path):
    pytest.importorskip("kopf")
    (tmp_path / "operator_.py").write_text(textwrap.dedent(OPERATOR))
    _, created = cluster.apply([WIDGET_CRD, widget("a")])
    command = (sys.executable, "-m", "kopf", "run", "--standalone", "-n", cluster.namespace, tmp_path / "operator_.py")
    spawn(*command, env={"KUBECONFIG": str(cluster.kubeconfig)}, stdout=None, stderr=subprocess.STDOUT)

    cluster.wait_for(created, phase="Made")
    assert cluster.get("ConfigMap", "a").controller.uid == created.uid
    cluster.events.expect("Normal Made", on=created)

    cluster.delete(created)
    cluster.wait_for(created, "gone")
    assert not cluster.list("ConfigMap", fields="metadata.name=a")


def test_kr8s(cluster):
    kr8s = pytest.importorskip("kr8s.asyncio")
    cluster.apply([WIDGET_CRD, widget("a"), DEPLOYMENT])

    async def use():
        api = await kr8s.api(kubeconfig=str(cluster.kubeconfig))
        settings = await kr8s.objects.ConfigMap(config_map("settings"), api=api)
        await settings.create()
        await settings.patch({"data": {"level": "1"}})
        await settings.wait("jsonpath='{.data.level}'=1")
        await (await kr8s.objects.Deployment.get("web", api=api)).scale(3)
        names = [found.name async for found in api.get("widgets")]
        await settings.delete()
        exists = await settings.exists()
        await api._session.aclose()
        return names, exists

    assert asyncio.run(use()) == (["a"], False)
    assert cluster.get("Deployment", "web").spec.replicas == 3


def test_lightkube(cluster):
    lightkube = pytest.importorskip("lightkube")
    from lightkube.resources.core_v1 import ConfigMap

    client = lightkube.Client(lightkube.KubeConfig.from_file(cluster.kubeconfig), field_manager="lightkube")
    try:
        client.apply(ConfigMap.from_dict(config_map("a") | {"data": {"level": "1"}}))
        client.patch(ConfigMap, "a", {"data": {"level": "2"}})
        assert [found.data for found in client.list(ConfigMap, chunk_size=1)] == [{"level": "2"}]
        assert next(client.watch(ConfigMap))[0] == "ADDED"
        client.delete(ConfigMap, "a")
        with pytest.raises(lightkube.ApiError, match='configmaps "a" not found'):
            client.get(ConfigMap, "a")
    finally:
        client.close()


@pytest.mark.parametrize("package", ["kubernetes_asyncio", "kubernetes.aio"])
def test_an_asynchronous_client_finds_the_cluster_by_default(cluster, package):
    client, config, watch = (pytest.importorskip(f"{package}.{name}") for name in ("client", "config", "watch"))

    async def use():
        await config.load_kube_config()
        async with client.ApiClient() as api_client, watch.Watch() as watcher:
            core = client.CoreV1Api(api_client)
            await core.create_namespaced_config_map(cluster.namespace, config_map("a"))
            # Read to the end: the socket of an abandoned watch can outlive the event loop.
            events = watcher.stream(core.list_namespaced_config_map, cluster.namespace, timeout_seconds=1)
            return [event["object"].metadata.uid async for event in events]

    assert asyncio.run(use())[0] == cluster.get("ConfigMap", "a").uid


@pytest.mark.parametrize("package", ["kubernetes_asyncio", "kubernetes.aio"])
def test_an_asynchronous_client_finds_the_cluster_as_if_from_a_pod(cluster, package):
    client, config = (pytest.importorskip(f"{package}.{name}") for name in ("client", "config"))

    async def use():
        config.load_incluster_config()
        async with client.ApiClient() as api_client:
            return await client.CoreV1Api(api_client).create_namespaced_config_map(cluster.namespace, config_map("a"))

    assert asyncio.run(use()).metadata.uid == cluster.get("ConfigMap", "a").uid


def test_helm_installs_upgrades_and_uninstalls_a_chart(cluster, tool, tmp_path):
    helm, chart = tool("helm", cluster.kubeconfig), tmp_path / "chart"
    helm(f"create {chart}")
    (chart / "crds").mkdir()
    (chart / "crds/widgets.yaml").write_text(WIDGET_CRD)

    assert "STATUS: deployed" in helm(f"install shop {chart}")
    helm(f"upgrade shop {chart} --set replicaCount=3")
    assert cluster.get("Deployment", "shop-chart").spec.replicas == 3
    assert cluster.get("crd", "widgets.clients.example.com").status.is_true("Established")

    helm("uninstall shop")
    assert not cluster.list("Deployment")
