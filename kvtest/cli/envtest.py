"""Prints a folder with stand-ins for etcd and kube-apiserver, which run a Go suite on the fake:

    KUBEBUILDER_ASSETS=$(kvtest envtest) go test ./...

Each kube-apiserver that the suite starts is a fresh fake cluster. Without --with, it is a bare
API server, as envtest's is. The folder is in kvtest's cache, and the same options give the same one.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import shlex
import shutil
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from kvtest.backends.apiserver.binaries import STAND_IN, cache_folder
from kvtest.backends.fake.backend import DEFAULT_K8S, FakeBackend
from kvtest.cli import stand_ins
from kvtest.cli.options import plain_warnings
from kvtest.cluster.cluster import Cluster
from kvtest.cluster.harness import Harness

# envtest runs --help before each start, so Python is kept out of that. -P: the suite's folder is no place for imports.
_SCRIPT = """\
#!/bin/sh
case "$1" in -h | --help | --version) echo {title}; exit ;; esac
exec {python} -P -m {module} {options} -- "$@"
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--k8s", default=DEFAULT_K8S, metavar="VERSION", help="of Kubernetes (default: %(default)s)")
    stand_ins.add_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    k8s = arguments.k8s
    with plain_warnings(), closing(Cluster(Harness(FakeBackend(k8s)))) as trial:
        for name in arguments.bundles:  # a mistake shows here, and not in each of the suites
            trial.start(name)
    options = [f"--k8s={k8s}", *(f"--with={name}" for name in arguments.bundles)]
    if arguments.warnings:
        file = arguments.warnings.expanduser().absolute()
        file.open("a").close()
        options.append(f"--warnings={file}")
    scripts = {program: _script(program, k8s, options) for program in stand_ins.PROGRAMS}
    kubectl = shutil.which("kubectl", path=cache_folder(k8s)) or shutil.which("kubectl")
    print(_folder_with(scripts, Path(kubectl).resolve() if kubectl else None))
    return 0


def _script(program: str, k8s: str, options: list[str]) -> str:
    return _SCRIPT.format(
        title=shlex.quote(f"{STAND_IN} for {program}, Kubernetes {k8s}, from kvtest {version('kvtest')}"),
        python=shlex.quote(sys.executable),
        module=stand_ins.__name__,
        options=shlex.join([*options, program]),
    )


def _folder_with(scripts: dict[str, str], kubectl: Path | None) -> Path:
    """It is named for its content. So suites that are running keep theirs, and Go reuses no result of another."""
    digest = hashlib.sha256(repr((scripts, kubectl)).encode()).hexdigest()[:16]
    folder = user_cache_path("kvtest").absolute() / "envtest" / digest
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for program, script in scripts.items():
            draft = folder / f".{program}"
            draft.write_bytes(os.fsencode(script))
            draft.chmod(0o755)
            draft.replace(folder / program)
        if kubectl and not (folder / "kubectl").is_symlink():
            (folder / "kubectl").symlink_to(kubectl)
    return folder
