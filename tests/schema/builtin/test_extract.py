from contextlib import closing

import pytest

from kvtest.backends.apiserver import binaries
from kvtest.backends.apiserver.control_plane import start_control_plane
from kvtest.plugin import options
from kvtest.schema.builtin.catalogs import BUNDLED
from kvtest.schema.builtin.extract import extract


def records(path):
    """All but what depends on the build, or on how soon after its start the server was asked."""
    return [line for line in path.read_text().splitlines() if not line.startswith(("version", "bootstrap"))]


def test_the_bundled_data_is_what_a_real_server_teaches(pytestconfig, tmp_path):
    if options.value(pytestconfig, "backend") != "apiserver":
        pytest.skip("needs real binaries: run with --kvtest-backend=apiserver")
    found = binaries.find(options.versions(pytestconfig)[-1], options.paths(pytestconfig, "assets"))
    if not (BUNDLED / f"{found.k8s}.tsv").exists():
        pytest.skip(f"no data is bundled for Kubernetes {found.k8s}")

    with closing(start_control_plane(found)) as plane:
        learned = extract(plane.http.get, found.folder / "kube-apiserver", tmp_path)

    assert records(learned) == records(BUNDLED / learned.name)
