"""Stands in for pytest-kind's fixture of the same name."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def kind_cluster(session_cluster):
    session_cluster.start("kubernetes", complete=True)
    return SimpleNamespace(
        kubeconfig_path=session_cluster.kubeconfig,
        kubectl_path=shutil.which("kubectl"),
        kubectl=lambda *words: subprocess.check_output(["kubectl", *words], text=True),
        load_docker_image=lambda image: None,
    )
