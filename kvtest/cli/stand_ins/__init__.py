"""The programs in the folder that `kvtest envtest` prints. Each is a module with `serve(options, flags, report)`."""

from __future__ import annotations

import argparse
from pathlib import Path

PROGRAMS = ("etcd", "kube-apiserver")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that `kvtest envtest` takes and passes on."""
    parser.add_argument(
        "--with",
        dest="bundles",
        action="append",
        default=[],
        metavar="NAME",
        help="a bundle to run: kubernetes collects garbage, deletes namespaces and runs pods; may be repeated",
    )
    parser.add_argument("--warnings", type=Path, metavar="FILE", help="also append every warning to this file")
