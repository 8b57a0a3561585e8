"""Get real control-plane binaries into your cache, and print their folder.

They are etcd, kube-apiserver, kube-controller-manager, kube-scheduler and kubectl, from conda-forge.
With --from-envtest they are etcd, kube-apiserver and kubectl, as published for envtest, which has newer versions.
Nothing is downloaded if --assets, KUBEBUILDER_ASSETS or the cache holds the version.
If the fake does not know the version yet, it learns it from the real server.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from kvtest.api.errors import UsageError
from kvtest.backends.apiserver import binaries, conda, envtest_releases
from kvtest.backends.apiserver.download import download
from kvtest.backends.fake.backend import DEFAULT_K8S
from kvtest.schema.builtin.catalogs import catalog


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--k8s", type=_versions, default=DEFAULT_K8S, metavar="1.31,1.34", help="versions (default: %(default)s)"
    )
    parser.add_argument(
        "--assets", type=Path, action="append", default=[], metavar="DIR", help="a folder that has binaries already"
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--channel", default=conda.CHANNEL, help="a mirror's name or URL (default: %(default)s)")
    source.add_argument(
        "--from-envtest",
        nargs="?",
        const=envtest_releases.INDEX,
        metavar="INDEX",
        help="download envtest's binaries instead; INDEX is the URL of a mirror's envtest-releases.yaml",
    )


def main(arguments: argparse.Namespace) -> int:
    for k8s in arguments.k8s:
        with _locked(k8s):
            found = _find_or_download(k8s, arguments)
            if not _fake_knows(k8s):
                _learn(found)
        print(found.folder)
    return 0


def _versions(text: str) -> list[str]:
    versions = [version.strip() for version in text.split(",")]
    if not all(re.fullmatch(r"[0-9]{1,3}\.[0-9]{1,3}", version) for version in versions):
        raise argparse.ArgumentTypeError(f"expected versions such as 1.31,1.34, not {text!r}")
    return versions


@contextmanager
def _locked(k8s: str) -> Iterator[None]:
    lock = FileLock(f"{binaries.cache_folder(k8s)}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another kvtest setup of Kubernetes {k8s}", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _find_or_download(k8s: str, arguments: argparse.Namespace) -> binaries.Binaries:
    try:
        return binaries.find(k8s, arguments.assets)
    except binaries.Missing:
        index = arguments.from_envtest
        fetch, source = (conda.fetch, arguments.channel) if index is None else (envtest_releases.fetch, index)
        print(f"Downloading Kubernetes {k8s} from {source}", file=sys.stderr)
        return download(k8s, partial(fetch, source))


def _fake_knows(k8s: str) -> bool:
    try:
        catalog(k8s)
    except UsageError:
        return False
    return True


def _learn(found: binaries.Binaries) -> None:
    from kvtest.backends.apiserver.control_plane import start_control_plane
    from kvtest.schema.builtin.extract import extract

    print(f"Teaching the fake the kinds of Kubernetes {found.k8s}", file=sys.stderr)
    with closing(start_control_plane(found)) as plane:
        extract(plane.http.get, found.folder / "kube-apiserver")
