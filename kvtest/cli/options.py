"""What `run` and `serve` share."""

from __future__ import annotations

import argparse
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kvtest.api.manifests import Manifest, ManifestError, ManifestWarning, files_in, read_file
from kvtest.backends.fake import DEFAULT_K8S
from kvtest.cluster.applying import CRD


def add_cluster_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--k8s", default=DEFAULT_K8S, metavar="VERSION", help="of Kubernetes (default: %(default)s)")
    parser.add_argument(
        "--crds",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="a file or folder of CRDs, which replace bundled ones of the same name; may be repeated",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of names and UIDs (default: %(default)s)")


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


@contextmanager
def plain_warnings() -> Iterator[None]:
    """A warning is one line on stderr, as kubectl's are."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", ManifestWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
        yield
