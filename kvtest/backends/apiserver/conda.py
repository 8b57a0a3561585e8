"""Gets the control plane's programs from conda-forge."""

from __future__ import annotations

import asyncio
import shutil
from pathlib import Path
from typing import Any

from kvtest.api.errors import UsageError

CHANNEL = "conda-forge"
_PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl")


def fetch(channel: str, k8s: str, scratch: Path, programs: Path) -> None:
    asyncio.run(_install(k8s, channel, scratch))
    for name in _PROGRAMS:
        shutil.move((scratch / "prefix" / "bin" / name).resolve(), programs / name)


async def _install(k8s: str, channel: str, scratch: Path) -> None:
    rattler = _rattler()
    wanted = {"kubernetes-server": f"{k8s}.*", "kubernetes-client": f"{k8s}.*", "etcd": ">=3.4"}
    try:
        solution = await rattler.solve(
            [channel],
            [f"{name} {version}" for name, version in wanted.items()],
            gateway=rattler.Gateway(cache_dir=scratch / "index", show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        # The programs are static, so what their packages depend on, kubelet and all, can be left out.
        records = [record for record in solution if record.name.normalized in wanted]
        await rattler.install(records, scratch / "prefix", cache_dir=scratch / "packages", execute_link_scripts=False)
    except rattler.exceptions.SolverError:
        raise UsageError(
            f"{channel} has no Kubernetes {k8s} for this platform. "
            "Try --from-envtest, or put kube-apiserver and etcd in a folder and name it in KUBEBUILDER_ASSETS"
        ) from None
    except Exception as error:  # its errors share no base class
        raise UsageError(f"could not download Kubernetes {k8s} from {channel}: {error}") from None


def _rattler() -> Any:
    try:
        import rattler
        import rattler.exceptions
    except ImportError:
        raise UsageError("conda-forge needs an extra: pip install 'kvtest[real]'. Or use --from-envtest") from None
    return rattler
