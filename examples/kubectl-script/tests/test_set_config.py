import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def set_config(cluster, tmp_path):
    def run(*arguments):
        environment = os.environ | {"KUBECONFIG": str(cluster.kubeconfig), "KUBECACHEDIR": str(tmp_path)}
        command = [HERE.parent / "set-config.sh", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def test_one_setting_changes_and_the_pods_are_replaced(cluster, set_config):
    cluster.start("kubernetes")
    config_map, deployment = cluster.apply(HERE / "shop.yaml")
    cluster.wait_for(deployment, condition="Available")
    [old_pod] = cluster.list("Pod", labels="app=shop")

    result = set_config("shop", "theme", "dark")

    assert "successfully rolled out" in result.stdout, result.stderr
    assert cluster.get(config_map).data == {"currency": "EUR", "theme": "dark"}
    cluster.wait_for(old_pod, "gone")


def test_a_mistyped_app_changes_nothing(cluster, set_config):
    result = set_config("shpo", "theme", "dark")

    assert 'deployments.apps "shpo" not found' in result.stderr
    assert not cluster.list("ConfigMap", fields="metadata.name=shpo")
