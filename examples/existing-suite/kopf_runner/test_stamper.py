"""A test in the manner of kopf's own manual, which has never heard of kvtest."""

import subprocess
from pathlib import Path

from kopf.testing import KopfRunner

OPERATOR = str(Path(__file__).with_name("stamper.py"))


def kubectl(words):
    subprocess.run(["kubectl", *words.split()], check=True)


def test_a_config_map_is_stamped():
    with KopfRunner(["run", "--all-namespaces", "--standalone", OPERATOR]) as runner:
        kubectl("create configmap letter")
        kubectl("label configmap letter stamp=please")
        kubectl("wait configmap/letter --for=jsonpath={.metadata.labels.stamp}=done --timeout=60s")

    assert runner.exit_code == 0
    assert "Stamped letter" in runner.output
