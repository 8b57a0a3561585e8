"""A suite that knows only `KUBECONFIG`. It needs no kvtest in its own environment."""

import pytest
from kubernetes import client, config, stream, watch


@pytest.fixture(scope="session")
def core():
    with config.new_client_from_config(context="kvtest") as api_client:  # by name, so that it is never your own
        yield client.CoreV1Api(api_client)


def start_pod(core, app, until):
    metadata = {"name": app, "labels": {"app": app}}
    core.create_namespaced_pod("default", {"metadata": metadata, "spec": {"containers": [{"name": "c", "image": app}]}})
    events = watch.Watch().stream(core.list_namespaced_pod, "default", label_selector=f"app={app}", timeout_seconds=30)
    return next(event["object"] for event in events if until(event["object"].status))


def test_the_server_says_its_version(core):
    start_pod(core, "web", until=lambda status: status.phase == "Running")

    said = stream.stream(core.connect_get_namespaced_pod_exec, "web", "default", command=["nginx", "-v"], stdout=True)

    assert said == "nginx/1.27\n"


def test_a_bad_image_is_noticed(core):
    pod = start_pod(core, "broken", until=lambda status: status.container_statuses)

    assert pod.status.phase == "Pending"
    assert pod.status.container_statuses[0].state.waiting
