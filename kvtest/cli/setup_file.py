"""The file of `kvtest serve --setup`: Python that defines `setup(cluster)`."""

from __future__ import annotations

import inspect
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kvtest.api.errors import UsageError
from kvtest.api.spelling import suggest_keyword
from kvtest.cluster.cluster import Cluster


def run_setup(path: Path, cluster: Cluster) -> None:
    """As a script can, the file may import its neighbours."""
    if not path.is_file():
        raise UsageError(f"--setup takes a Python file, and there is none at {path}")
    sys.path.insert(0, str(path.resolve().parent))
    with _blaming(path):
        defined = runpy.run_path(str(path), run_name="kvtest_setup")
    if not callable(setup := defined.get("setup")):
        raise UsageError(f"{path} must define a function: def setup(cluster): ...")
    if inspect.iscoroutinefunction(setup) or inspect.isgeneratorfunction(setup) or inspect.isasyncgenfunction(setup):
        raise UsageError(f"{path}: setup must be a plain function, with neither async nor yield")
    try:
        inspect.signature(setup).bind(cluster)
    except TypeError:
        raise UsageError(f"{path}: setup must take the cluster, and nothing else: def setup(cluster): ...") from None
    with _blaming(path):
        setup(cluster)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        suggest_keyword(error)
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path}:{lines[-1]}" if lines else path
        raise UsageError(f"{place}: {''.join(traceback.format_exception_only(error)).strip()}") from None
