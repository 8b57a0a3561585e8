"""Gives each Cache a Deployment of memcached, and reports when it is ready. It knows nothing of kvtest."""

from kubernetes.client import ApiException, AppsV1Api, CustomObjectsApi


def reconcile(apps: AppsV1Api, custom: CustomObjectsApi, cache: dict) -> None:
    namespace, name = cache["metadata"]["namespace"], cache["metadata"]["name"]
    replicas = cache["spec"]["replicas"]
    try:
        deployment = apps.read_namespaced_deployment(name, namespace)
    except ApiException as error:
        if error.status != 404:
            raise
        deployment = apps.create_namespaced_deployment(namespace, deployment_for(cache))
    if deployment.spec.replicas != replicas:
        apps.patch_namespaced_deployment(name, namespace, {"spec": {"replicas": replicas}})

    ready = deployment.status.ready_replicas or 0
    status = {"phase": "Ready" if ready == replicas else "Scaling", "ready": ready}
    if cache.get("status") != status:
        custom.patch_namespaced_custom_object_status("example.com", "v1", namespace, "caches", name, {"status": status})


def deployment_for(cache: dict) -> dict:
    name, uid = cache["metadata"]["name"], cache["metadata"]["uid"]
    owner = {"apiVersion": "example.com/v1", "kind": "Cache", "name": name, "uid": uid, "controller": True}
    pod = {
        "metadata": {"labels": {"cache": name}},
        "spec": {"containers": [{"name": "memcached", "image": "memcached:1.6"}]},
    }
    return {
        "metadata": {"name": name, "ownerReferences": [owner]},
        "spec": {"replicas": cache["spec"]["replicas"], "selector": {"matchLabels": {"cache": name}}, "template": pod},
    }
