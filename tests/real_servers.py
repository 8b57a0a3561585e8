"""Fixtures for tests of the real back ends themselves."""

import os
import sys

import pytest

from kvtest.cluster.harness import Harness
from kvtest.plugin import backends, options


@pytest.fixture(scope="session")
def real_binaries(pytestconfig):
    """Tests that start real servers run under `make test-real` only, so that `make test` stays quick."""
    if options.value(pytestconfig, "backend") != "apiserver":
        pytest.skip("needs real binaries: run with --kvtest-backend=apiserver")
    return backends.provider(pytestconfig).binaries(options.versions(pytestconfig)[-1])


@pytest.fixture
def open_cluster(pytestconfig, real_binaries):
    """Opens one cluster after another on this process's real server, as successive tests would."""
    from kvtest import Cluster

    return lambda: Cluster(Harness(backends.provider(pytestconfig).open(real_binaries.k8s)))


@pytest.fixture
def real(open_cluster):
    with open_cluster() as cluster:
        yield cluster


@pytest.fixture
def private_cache(tmp_path, monkeypatch):
    """kvtest's cache is empty, and no binaries are named."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("KUBEBUILDER_ASSETS", raising=False)
    return tmp_path / "cache" / "kvtest"


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a program, written in Python, first on the PATH."""
    folder = tmp_path / "stand-ins"
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def write(name, source, folder=folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#!{sys.executable} -S\n{source}")
        (folder / name).chmod(0o755)
        return folder / name

    return write
