"""What virt-controller needs to run: its flags, its account, and the kinds that it will not start without."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from kvcontrollers.actors import PROCESS
from kvcontrollers.testing.crd_parts import definition, object_of
from kvcontrollers.testing.kubevirt.admission.vmis import NAMESPACE
from kvcontrollers.testing.kubevirt.real_controller.authors import authors
from kvtest.api.frozen import Json
from kvtest.bundles.replacement import Replacement

_FLAGS = (
    "--kubeconfig={kubeconfig}",  # it ignores KUBECONFIG
    "--listen=127.0.0.1",
    "--port=0",
    # It exits when it fails to renew its Lease, as after a pause. Its next life leads at once, having the same name.
    "--leader-elect-lease-duration=2h",
    "--leader-elect-renew-deadline=1h",
)
_WATCHED = {
    "kubevirt.io/v1": ["VirtualMachineInstanceReplicaSet"],
    "backup.kubevirt.io/v1alpha1": ["VirtualMachineBackup", "VirtualMachineBackupTracker"],
    "cdi.kubevirt.io/v1beta1": ["CDI", "CDIConfig", "DataSource", "StorageProfile"],
    "clone.kubevirt.io/v1beta1": ["VirtualMachineClone"],
    "export.kubevirt.io/v1": ["VirtualMachineExport"],
    "pool.kubevirt.io/v1beta1": ["VirtualMachinePool"],
    "snapshot.kubevirt.io/v1beta1": [
        "VirtualMachineSnapshot",
        "VirtualMachineSnapshotContent",
        "VirtualMachineRestore",
    ],
}
_CLUSTER_WIDE = ("CDI", "CDIConfig", "StorageProfile")
_ACCOUNT = {"name": "kubevirt-controller", "namespace": NAMESPACE}
"""Admission lets only the accounts of KubeVirt's namespace write a VMI's status."""
_ROLES: Sequence[Json] = (
    {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": _ACCOUNT},
    {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRoleBinding",
        "metadata": {"name": _ACCOUNT["name"]},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "ServiceAccount", **_ACCOUNT}],
    },
)


def virt_controller(binary: Path, launcher_image: Callable[[], str]) -> Replacement:
    def arguments() -> list[str]:
        return [str(binary), *_FLAGS, f"--launcher-image={launcher_image()}"]

    return Replacement(PROCESS, arguments, _watched_crds(), _ROLES, authors)


@cache
def _watched_crds() -> Sequence[Json]:
    return [_schemaless(api_version, kind) for api_version, kinds in _WATCHED.items() for kind in kinds]


def _schemaless(api_version: str, kind: str) -> Json:
    group, version = api_version.split("/")
    scope = "Cluster" if kind in _CLUSTER_WIDE else "Namespaced"
    return definition(group, {"kind": kind, "plural": f"{kind.lower()}s"}, scope, object_of(), name=version)
