"""Applies manifests, in order, to a fresh fake cluster with every installed bundle.

The namespaces that they name are created. After each file the cluster runs until 20
virtual minutes pass with no change but Events; CronJobs start Jobs only in the first 20.
Then the timeline and the final objects are printed.
The same files and seed always give the same output.
"""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from kvtest.api.core import Namespace
from kvtest.api.errors import ApiError
from kvtest.api.manifests import Manifest, ManifestError, files_in, read_bytes, read_file
from kvtest.api.masking import safe
from kvtest.backends.fake.backend import FakeBackend
from kvtest.bundles.base import bundle_names
from kvtest.cli import summary
from kvtest.cli.options import add_cluster_options, plain_warnings, start_bundles
from kvtest.cluster.applying.applier import CRD
from kvtest.cluster.applying.crd_files import read_crds
from kvtest.cluster.cluster import Cluster
from kvtest.cluster.harness import Harness
from kvtest.cluster.replies.refusals import subject
from kvtest.fakes.loop.scheduler import QUIET_SECONDS, RESTLESS_SECONDS, RESTLESS_SYNCS
from kvtest.report.page import render

_CAP = f"{RESTLESS_SECONDS // 3600} virtual hours or {RESTLESS_SYNCS:,} syncs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="YAML or JSON, a folder of such files, or - for stdin")
    formats = "json: a List of all objects; html: the timeline as a web page"
    parser.add_argument("-o", "--output", choices=("text", "json", "html"), default="text", help=formats)
    add_cluster_options(parser)


def main(arguments: argparse.Namespace) -> int:
    backend = FakeBackend(arguments.k8s, seed=arguments.seed)
    with plain_warnings(), Cluster(Harness(backend)) as cluster:
        crds, files = read_crds(arguments.crds), _read(arguments.files)
        if crds := crds + [each for _, manifests in files for each in manifests if each.object["kind"] == CRD]:
            cluster.apply(crds)
        start_bundles(cluster, bundle_names(), complete=arguments.complete)
        cluster.settle()
        backend.timeline.start_afresh(capacity=None)  # all that follows, without the set-up
        try:
            for name, manifests in files:
                _create_namespaces(cluster, manifests)
                if objects := [manifest for manifest in manifests if manifest.object["kind"] != CRD]:
                    cluster.apply(objects)
                if not backend.loop.run_to_rest(schedules_for=QUIET_SECONDS):
                    print(f"kvtest run: {name}: still changing at the cap of {_CAP}; going on", file=sys.stderr)
        except AssertionError as failure:  # a hot loop, or a broken invariant
            print(f"{backend.timeline}\n\nkvtest run: {safe(str(failure))}", file=sys.stderr)
            if arguments.output == "html":
                _print_page(backend, arguments, str(failure))
            return 1
        if arguments.output == "json":
            items = summary.all_objects(backend)
            print(json.dumps({"apiVersion": "v1", "kind": "List", "metadata": {}, "items": items}, indent=2))
        elif arguments.output == "html":
            _print_page(backend, arguments)
        else:
            print(f"{backend.timeline}\n\n{summary.final_objects(backend)}")
    return 0


def _print_page(backend: FakeBackend, arguments: argparse.Namespace, failure: str = "") -> None:
    title = " ".join(["kvtest run", *arguments.files])
    facts = [f"Kubernetes {backend.k8s}", f"seed {arguments.seed}"]
    print(render(backend.timeline, title=title, facts=facts, failure=failure), end="")


def _read(names: list[str]) -> list[tuple[str, list[Manifest]]]:
    files = []
    for name in names:
        if name == "-":
            files.append(("<stdin>", read_bytes(sys.stdin.buffer, "<stdin>")))
        else:
            files += [(str(file), read_file(file)) for file in files_in(Path(name))]
    if not any(manifests for _, manifests in files):
        raise ManifestError(f"{', '.join(names)}: there are no objects to apply")
    return files


def _create_namespaces(cluster: Cluster, manifests: list[Manifest]) -> None:
    known = {namespace.name for namespace in cluster.list(Namespace)}
    known |= {Namespace(each.object).name for each in manifests if each.object["kind"] == "Namespace"}
    for manifest in manifests:
        name = (manifest.object.get("metadata") or {}).get("namespace")
        if name and name not in known:
            known.add(name)
            try:
                cluster.create(Namespace(metadata={"name": name}))
            except ApiError as error:
                raise ManifestError(f"{subject(manifest, ['metadata', 'namespace'])}: {error}") from None
