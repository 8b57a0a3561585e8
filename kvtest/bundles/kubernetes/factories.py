"""What the bundle adds to `make`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from ipaddress import IPv4Address

from kvtest.api.core import ConfigMap, Namespace, Node, Pod, PodDisruptionBudget, Secret, StorageClass
from kvtest.api.frozen import Json
from kvtest.api.objects import Object, view_of
from kvtest.api.workloads import DaemonSet, Deployment, Job, ReplicaSet, StatefulSet
from kvtest.bundles.make import Make
from kvtest.fakes.actors.control_plane.volume_provisioner import DRIVER

IMAGE = "registry.k8s.io/pause:3.10"
CPU, MEMORY = "64", "256Gi"
READY = {"type": "Ready", "status": "True", "reason": "KubeletReady", "message": "kubelet is posting ready status"}
_VERSION = "v1.34.0"
_SYSTEM = {
    "architecture": "amd64",
    "operatingSystem": "linux",
    "osImage": "Debian GNU/Linux 12 (bookworm)",
    "kernelVersion": "6.1.0",
    "containerRuntimeVersion": "containerd://2.1.3",
}
_NODE_NETWORK = IPv4Address("172.18.0.1")


def ready_node(name: str, number: int, *, cpu: str = CPU, memory: str = MEMORY, version: str = _VERSION) -> Node:
    labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    room = {"cpu": str(cpu), "memory": memory, "ephemeral-storage": "1Ti", "pods": "110"}
    addresses = [{"type": "InternalIP", "address": str(_NODE_NETWORK + number)}, {"type": "Hostname", "address": name}]
    machine = f"00000000-0000-4000-8000-{number:012x}"
    identity = {"machineID": machine.replace("-", ""), "systemUUID": machine, "bootID": machine}
    info = {**_SYSTEM, **identity, "kubeletVersion": version, "kubeProxyVersion": version}
    status = {"capacity": room, "allocatable": dict(room), "conditions": [dict(READY)], "addresses": addresses}
    metadata = {"name": name, "labels": labels}
    # As raw JSON, since keywords are converted value by value, and every test starts with nodes.
    return Node({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status | {"nodeInfo": info}})


def node(make: Make, *, name: str = "", cpu: str = CPU, memory: str = MEMORY) -> Node:
    return ready_node(name or make.name(), make.faker.random_int(1 << 12, 1 << 16), cpu=cpu, memory=memory)


def pod_spec(image: str, **fields: object) -> Json:
    return {"containers": [{"name": "main", "image": image}], **fields}


def pod(make: Make, *, image: str = IMAGE, node: str = "", requests: Mapping[str, str] | None = None) -> Pod:
    made = Pod(spec=pod_spec(image))
    made.spec.node_name = node
    if requests:
        made.spec.containers[0].resources.requests = dict(requests)
    return made


def namespace(make: Make) -> Namespace:
    return Namespace()


def config_map(make: Make, *, data: Mapping[str, str] | None = None) -> ConfigMap:
    return ConfigMap(data={make.faker.word(): make.faker.word()} if data is None else data)


def secret(make: Make, *, data: Mapping[str, str] | None = None) -> Secret:
    """`data` is plain text."""
    made = Secret()
    made.raw["stringData"] = {"password": make.faker.password()} if data is None else dict(data)
    return made


def disruption_budget(
    make: Make,
    selector: Mapping[str, str],
    *,
    min_available: int | str | None = None,
    max_unavailable: int | str | None = None,
) -> PodDisruptionBudget:
    budget = PodDisruptionBudget(spec={"selector": {"matchLabels": dict(selector)}})
    budget.spec.min_available = 1 if min_available is None and max_unavailable is None else min_available
    budget.spec.max_unavailable = max_unavailable
    return budget


def storage_class(
    make: Make, *, default: bool = False, binding_mode: str = "Immediate", reclaim_policy: str = "Delete"
) -> StorageClass:
    made = StorageClass(provisioner=DRIVER, volume_binding_mode=binding_mode, reclaim_policy=reclaim_policy)
    if default:
        made.annotations["storageclass.kubernetes.io/is-default-class"] = "true"
    return made


def _selecting_its_pods(name: str, image: str, **spec: object) -> Json:
    """Its pods are labelled `app=NAME`."""
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod_spec(image)}
    return {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": labels}, "template": template, **spec}}


def deployment(make: Make, *, name: str = "", image: str = IMAGE, replicas: int = 1) -> Deployment:
    return Deployment(**_selecting_its_pods(name or make.name(), image, replicas=replicas))


def replica_set(make: Make, *, name: str = "", image: str = IMAGE, replicas: int = 1) -> ReplicaSet:
    return ReplicaSet(**_selecting_its_pods(name or make.name(), image, replicas=replicas))


def stateful_set(
    make: Make, *, name: str = "", image: str = IMAGE, replicas: int = 1, storage: str = ""
) -> StatefulSet:
    """`storage`, such as `1Gi`, gives each pod a claim from a template called `data`."""
    name = name or make.name()
    made = StatefulSet(**_selecting_its_pods(name, image, replicas=replicas, serviceName=name))
    if storage:
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": storage}}}
        made.spec.volume_claim_templates = [{"metadata": {"name": "data"}, "spec": claim}]
    return made


def daemon_set(make: Make, *, name: str = "", image: str = IMAGE) -> DaemonSet:
    return DaemonSet(**_selecting_its_pods(name or make.name(), image))


def job(make: Make, *, image: str = IMAGE) -> Job:
    return Job(spec={"template": {"spec": pod_spec(image, restartPolicy="Never")}})


def cron_job(make: Make, *, schedule: str = "@hourly", image: str = IMAGE) -> Object:
    spec = {"schedule": schedule, "jobTemplate": {"spec": job(make, image=image).spec.raw}}
    return view_of({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {}, "spec": spec})


FACTORIES: dict[str, Callable[..., Object]] = {
    factory.__name__: factory
    for factory in (
        config_map,
        cron_job,
        daemon_set,
        deployment,
        disruption_budget,
        job,
        namespace,
        node,
        pod,
        replica_set,
        secret,
        stateful_set,
        storage_class,
    )
}
