"""Installs KubeVirt through its operator, and waits until it can really run and migrate a VMI."""

from __future__ import annotations

import subprocess
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import yaml

from kvtest.api.core import Node, Pod
from kvtest.api.errors import AlreadyExists, ApiError, NoSuchKind, UsageError
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import KubeVirt
from kvtest.api.manifests import read_bytes, read_file
from kvtest.api.objects import view_of
from kvtest.api.wire import Request
from kvtest.backends.kind import releases
from kvtest.backends.kind.handlers import handler_gap
from kvtest.backends.kubeconfig.site import Site
from kvtest.runtime.client import Client

NAMESPACE = "kubevirt"
PATIENCE_SECONDS = 900.0
PAUSE_SECONDS = 1
_WORKERS = 2
_IS_WORKER = "!node-role.kubernetes.io/control-plane"
_LOG_LINES = 2000
_DOCKER_SECONDS = 30


def read_manifest(source: str) -> list[Json]:
    """`source` is a file or an HTTPS address."""
    try:
        if source.startswith("https://"):
            with urllib.request.urlopen(source, timeout=60) as reply:
                manifests = read_bytes(reply, source)
        else:
            manifests = read_file(Path(source))
    except OSError as error:
        raise UsageError(f"cannot read KubeVirt's operator manifest from {source}: {error}") from None
    if not manifests:
        raise UsageError(f"{source} holds no objects")
    return [manifest.object for manifest in manifests]


def installation(client: Client) -> KubeVirt | None:
    with suppress(NoSuchKind):
        return next(iter(client.list(KubeVirt)), None)
    return None


def install(client: Client, release: str, manifest: list[Json], say: Callable[[str], None]) -> None:
    without_kvm = [node.name for node in client.list(Node, labels=_IS_WORKER) if not _has_kvm(node)]
    if without_kvm:
        say(f"there is no /dev/kvm on {', '.join(without_kvm)}, so guests are emulated, which is slow")
    spec = _spec(release, emulate=bool(without_kvm))
    for raw in manifest:
        with suppress(AlreadyExists):  # an earlier run may have been cut short
            client.create(view_of(raw))

    def create_installation() -> str:
        operator = client.get(client.resolve("Deployment", "apps/v1"), f"{NAMESPACE}/virt-operator")
        if not _has(operator.raw, "Available"):
            return "virt-operator is not available"
        with suppress(AlreadyExists):
            client.create(KubeVirt(metadata={"name": "kubevirt", "namespace": NAMESPACE}, spec=spec))
        return ""

    _await(create_installation, say)


def await_ready(client: Client, say: Callable[[str], None]) -> None:
    _await(lambda: handler_gap(client) or _deployment_gap(client) or _node_gap(client) or _admission_gap(client), say)


def save_logs(site: Site, folder: Path) -> None:
    """Those of KubeVirt's own pods, with its status. What cannot be read is explained in its place."""
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(ApiError):
        found = installation(site.admin)
        if found:
            (folder / "kubevirt.yaml").write_text(yaml.safe_dump(found.copy().raw), encoding="utf-8")
        for pod in site.admin.list(Pod, found.namespace if found else NAMESPACE):
            for container in (*pod.spec.init_containers, *pod.spec.containers):
                path = f"/api/v1/namespaces/{pod.namespace}/pods/{quote(pod.name)}/log"
                try:
                    log = site.http.read(f"{path}?container={container.name}&tailLines={_LOG_LINES}")
                except ApiError as error:
                    log = f"The log could not be read: {error}\n".encode()
                (folder / f"{pod.name}.{container.name}.log").write_bytes(log)


def _has_kvm(node: Node) -> bool:
    """A node is a container of the same name. Its devices are those of Docker's machine, which need not be this one."""
    command = ["docker", "exec", node.name, "ls", "/dev"]
    try:
        return "kvm" in subprocess.check_output(command, text=True, timeout=_DOCKER_SECONDS).split()
    except subprocess.SubprocessError:
        raise UsageError(f"cannot tell whether {node.name} has /dev/kvm: `{' '.join(command)}` failed") from None


def _spec(release: str, *, emulate: bool) -> Json:
    """With `useEmulation` no launcher asks for /dev/kvm, so none gets it, even on a node that has it."""
    developer: Json = {"useEmulation": True} if emulate else {}
    if releases.minor(release) >= 9:  # on by default since then; Kubernetes 1.34 drops the launcher's image volumes
        developer["disabledFeatureGates"] = ["ImageVolume", "Template"]
    return {"configuration": {"developerConfiguration": developer}}


def _await(gap: Callable[[], str], say: Callable[[str], None]) -> None:
    """`gap` says what is still missing. Refusals count too: webhooks fail while their pods start."""
    deadline, said = time.monotonic() + PATIENCE_SECONDS, ""
    while True:
        try:
            missing = gap()
        except ApiError as error:
            missing = str(error)
        if not missing:
            return
        if time.monotonic() > deadline:
            raise UsageError(f"KubeVirt was not ready after {PATIENCE_SECONDS:g} seconds: {missing}")
        if missing != said:
            say(f"waiting: {(said := missing)}")
        time.sleep(PAUSE_SECONDS)


def _deployment_gap(client: Client) -> str:
    found = installation(client)
    status = found.raw.get("status", {}) if found else {}
    if not found or status.get("phase") != "Deployed" or not _has(found.raw, "Available"):
        return "KubeVirt is not deployed and available"
    behind = status.get("observedGeneration", found.metadata.generation) < found.metadata.generation
    if behind or status.get("observedDeploymentID") != status.get("targetDeploymentID"):
        return "KubeVirt is still rolling out"
    return ""


def _node_gap(client: Client) -> str:
    able = [
        node
        for node in client.list(Node, labels=f"kubevirt.io/schedulable=true,{_IS_WORKER}")
        if any(label.startswith("host-model-cpu.node.kubevirt.io/") for label in node.labels)
        and node.status.allocatable.get("devices.kubevirt.io/tun", "0") != "0"
    ]
    return "" if len(able) >= _WORKERS else f"{len(able)} of {_WORKERS} workers can run VMIs"


def _admission_gap(client: Client) -> str:
    spec = {"domain": {"memory": {"guest": "128Mi"}, "devices": {}}}
    vmi = {"apiVersion": "kubevirt.io/v1", "kind": "VirtualMachineInstance", "metadata": {"generateName": "probe-"}}
    resource, body = "virtualmachineinstances", vmi | {"spec": spec}
    client.send(
        Request(client.caller, "create", "kubevirt.io/v1", resource, "default", body=body, params={"dryRun": "All"})
    )
    return ""


def _has(obj: Json, condition: str) -> bool:
    conditions = obj.get("status", {}).get("conditions", ())
    return any((entry["type"], entry["status"]) == (condition, "True") for entry in conditions)
