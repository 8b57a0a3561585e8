"""Fills the cache of the control plane's programs. Only `kvtest setup` calls this."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path

from kvtest.api.errors import UsageError
from kvtest.backends.apiserver import binaries

Fetch = Callable[[str, Path, Path], None]
"""Takes a version, a folder to work in, and the folder to put that version's programs in."""


def download(k8s: str, fetch: Fetch) -> binaries.Binaries:
    """The version's folder in the cache appears whole or not at all. The caller holds the cache's lock."""
    folder = binaries.cache_folder(k8s)
    scratch = folder.with_name(f"{k8s}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    (scratch / "bin").mkdir(parents=True)
    try:
        fetch(k8s, scratch, scratch / "bin")
        if (found := binaries.inspect(scratch / "bin").k8s) != k8s:
            raise UsageError(f"the package for Kubernetes {k8s} holds kube-apiserver {found}")
        shutil.rmtree(folder, ignore_errors=True)
        (scratch / "bin").rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return binaries.Binaries(folder, k8s)
