"""Jobs of any size for every actor. Each checks its own outcome. The tests count the calls that they take."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from kvtest import Cluster, Make

_LONG = 1e6
_NEW_TEMPLATE = {"spec": {"template": {"metadata": {"annotations": {"version": "2"}}}}}


def _start(cluster: Cluster, pods: int, **options: Any) -> None:
    cluster.start("kubernetes", nodes=pods // 50 + 1, **options)


def _run(cluster: Cluster, workload: Any, pods: int) -> Any:
    return cluster.wait_for(cluster.create(workload), {"status": {"availableReplicas": pods}}, timeout=_LONG)


def _roll_out(cluster: Cluster, workload: Any, pods: int) -> None:
    cluster.patch(workload, _NEW_TEMPLATE)
    counts = dict.fromkeys(("replicas", "updatedReplicas", "availableReplicas"), pods)
    cluster.wait_for(workload, {"status": {"observedGeneration": 2, **counts}}, timeout=_LONG)


def wait_until(cluster: Cluster, make: Make, pods: int) -> None:
    _start(cluster, pods)
    cluster.create(make.deployment(replicas=pods))
    cluster.wait_until(lambda: sum(pod.status.phase == "Running" for pod in cluster.list("Pod")) == pods)


def deployment(cluster: Cluster, make: Make, pods: int) -> None:
    _start(cluster, pods)
    _roll_out(cluster, _run(cluster, make.deployment(replicas=pods, spec={"minReadySeconds": 5}), pods), pods)


def stateful_set(cluster: Cluster, make: Make, pods: int) -> None:
    _start(cluster, pods)
    _roll_out(cluster, _run(cluster, make.stateful_set(replicas=pods), pods), pods)


def daemon_set(cluster: Cluster, make: Make, nodes: int) -> None:
    cluster.start("kubernetes", nodes=nodes)
    daemons = cluster.wait_for(cluster.create(make.daemon_set()), {"status": {"numberReady": nodes}})
    cluster.patch(daemons, _NEW_TEMPLATE)
    counts = {"observedGeneration": 2, "updatedNumberScheduled": nodes, "numberReady": nodes}
    cluster.wait_for(daemons, {"status": counts}, timeout=_LONG)


def jobs(cluster: Cluster, make: Make, pods: int) -> None:
    _start(cluster, pods)
    for spec in ({"parallelism": 10, "completionMode": "Indexed"}, {"parallelism": pods}):
        job = cluster.create(make.job(spec={"completions": pods, **spec}))
        cluster.wait_for(job, condition="Complete", timeout=_LONG)


def cron_job(cluster: Cluster, make: Make, runs: int) -> None:
    cluster.start("kubernetes", complete=True)
    spec = {"schedule": "* * * * *", "jobTemplate": {"spec": make.job().raw["spec"]}}
    cluster.create({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "minutely"}, "spec": spec})
    cluster.clock.advance(minutes=runs)
    assert len(cluster.events.find("SuccessfulCreate", message="Created job")) == runs


def service_quota_and_budget(cluster: Cluster, make: Make, pods: int) -> None:
    _start(cluster, pods, complete=True)
    web = make.deployment(replicas=pods)
    selector = web.raw["spec"]["selector"]
    specs = {
        ("v1", "Service"): {"selector": selector["matchLabels"], "ports": [{"port": 80}]},
        ("v1", "ResourceQuota"): {"hard": {"pods": str(pods)}},
        ("policy/v1", "PodDisruptionBudget"): {"selector": selector, "maxUnavailable": 1},
    }
    for (api_version, kind), spec in specs.items():
        cluster.create({"apiVersion": api_version, "kind": kind, "metadata": {"name": "web"}, "spec": spec})
    cluster.settle()
    _run(cluster, web, pods)
    cluster.wait_for("PodDisruptionBudget", "web", {"status": {"currentHealthy": pods}})
    cluster.wait_for("ResourceQuota", "web", {"status": {"used": {"pods": str(pods)}}})
    cluster.wait_for("Endpoints", "web", lambda found: len(found.raw["subsets"][0]["addresses"]) == pods)


def volumes(cluster: Cluster, make: Make, claims: int) -> None:
    """Claims wait for volumes that come later, and are then mounted, and deleted while they are."""
    _start(cluster, claims)
    shared = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
    for number in range(claims):
        spec: Any = {**shared, "resources": {"requests": {"storage": "1Gi"}}}
        cluster.create(_core("PersistentVolumeClaim", f"claim-{number}", spec))
        mounted = [{"name": "data", "persistentVolumeClaim": {"claimName": f"claim-{number}"}}]
        cluster.create(make.pod(name=f"pod-{number}", spec={"volumes": mounted}))
    for number in range(claims):
        spec = {**shared, "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/data"}}
        cluster.create(_core("PersistentVolume", f"volume-{number}", spec))
    cluster.wait_until(lambda: all(pod.status.phase == "Running" for pod in cluster.list("Pod")))
    for kind in ("PersistentVolumeClaim", "Pod"):
        for obj in cluster.list(kind):
            cluster.delete(obj)
        cluster.settle()
    cluster.wait_until(lambda: not cluster.list("PersistentVolumeClaim"))


def chain_of_owners(cluster: Cluster, make: Make, depth: int) -> None:
    cluster.start("kubernetes")
    root = owner = cluster.create(make.config_map())
    for number in range(depth):
        owner = cluster.create(make.config_map(name=f"c{number}", metadata={"ownerReferences": [owner.as_owner().raw]}))
    cluster.delete(root, propagation="Foreground")
    cluster.settle()
    assert not cluster.list("ConfigMap")


def drain_of_guests(cluster: Cluster, make: Make, guests: int) -> None:
    cluster.start("kubevirt", nodes=2)
    cluster.kubernetes.cordon("node02")
    for number in range(guests):
        cluster.create(make.vmi(name=f"guest-{number}", spec={"evictionStrategy": "LiveMigrate"}))
    cluster.settle()
    cluster.kubernetes.uncordon("node02")
    cluster.kubernetes.drain("node01", timeout=_LONG)
    assert [vmi.status.node_name for vmi in cluster.list("vmi")] == ["node02"] * guests


def _core(kind: str, name: str, spec: object) -> dict[str, object]:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


SIZES: dict[Callable[[Cluster, Make, int], None], int] = {
    wait_until: 50,
    deployment: 50,
    stateful_set: 50,
    daemon_set: 50,
    jobs: 50,
    cron_job: 25,
    service_quota_and_budget: 50,
    volumes: 40,
    chain_of_owners: 250,
    drain_of_guests: 15,
}
"""The smaller of the two sizes at which each is timed."""
