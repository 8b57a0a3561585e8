"""Where the real control plane's programs are. Nothing here downloads."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from kvtest.api.errors import UsageError

STAND_IN = "A stand-in"
"""How the programs of `kvtest envtest` begin their answer to --version."""


class Missing(UsageError):
    """No folder holds the version, so it would have to be downloaded."""


@dataclass(frozen=True)
class Binaries:
    folder: Path
    k8s: str

    @property
    def has_controller_manager(self) -> bool:
        return _is_program(self.folder / "kube-controller-manager")


def cache_folder(k8s: str) -> Path:
    return user_cache_path("kvtest") / "bin" / k8s


def find(k8s: str, named: Sequence[Path] = ()) -> Binaries:
    """The first to hold that version of: the folders that the user named, KUBEBUILDER_ASSETS, and our cache."""
    others = []
    for folder in named:
        if (binaries := inspect(folder)).k8s == k8s:
            return binaries
        others.append(f" {folder} holds {binaries.k8s}.")
    for folder in map(Path, filter(None, [os.environ.get("KUBEBUILDER_ASSETS")])):
        try:
            if (binaries := inspect(folder)).k8s == k8s:
                return binaries
            others.append(f" KUBEBUILDER_ASSETS holds {binaries.k8s}.")
        except UsageError as error:  # it may be left over from another project
            others.append(f" KUBEBUILDER_ASSETS is of no use: {error}.")
    with suppress(UsageError):  # a damaged cache is as good as none
        return inspect(cache_folder(k8s))
    raise Missing(f"there is no kube-apiserver {k8s} here.{''.join(others)} Get it with: kvtest setup --k8s {k8s}")


def inspect(folder: Path) -> Binaries:
    folder = folder.expanduser().absolute()
    if missing := [name for name in ("kube-apiserver", "etcd") if not _is_program(folder / name)]:
        raise UsageError(f"{folder} has no executable {' or '.join(missing)}")
    try:
        printed = subprocess.run([folder / "kube-apiserver", "--version"], capture_output=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UsageError(f"{folder / 'kube-apiserver'} does not run: {error}") from None
    if printed.startswith(STAND_IN.encode()):
        raise UsageError(f"{folder} holds the stand-ins of `kvtest envtest`, which are the fake and no real server")
    if not (version := re.search(rb"v(\d+\.\d+)\.", printed)):
        raise UsageError(f"{folder / 'kube-apiserver'} does not say which version it is")
    return Binaries(folder, version[1].decode())


def _is_program(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)
