"""The CRDs that a user names for every cluster, with `--crds` or `--kvtest-crds`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from kvtest.api.manifests import Manifest, ManifestError, files_in, read_file
from kvtest.cluster.applying.applier import CRD


def read_crds(paths: Iterable[Path]) -> list[Manifest]:
    crds = []
    for path in paths:
        manifests = [manifest for file in files_in(path) for manifest in read_file(file)]
        if not manifests:
            raise ManifestError(f"{path}: there are no CRDs here")
        if other := next((manifest for manifest in manifests if manifest.object["kind"] != CRD), None):
            raise ManifestError(f"{other.where()}: --crds takes only CRDs, but this is a {other.object['kind']}")
        crds += manifests
    return crds
