"""What `run` and `serve` share."""

from __future__ import annotations

import argparse
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kvtest.api.errors import KvtestWarning
from kvtest.backends.fake.backend import DEFAULT_K8S
from kvtest.cluster.cluster import Cluster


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
    parser.add_argument(
        "--complete",
        action="store_true",
        help="run the kubernetes bundle with load balancers, the kubelet's events, pods that wait, and more",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of names and UIDs (default: %(default)s)")


def start_bundles(cluster: Cluster, names: Iterable[str], *, complete: bool) -> None:
    if complete:
        cluster.start("kubernetes", complete=True)
    for name in names:
        cluster.start(name)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """A warning is one line on stderr, as kubectl's are."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", KvtestWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
        yield
