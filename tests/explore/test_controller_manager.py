"""A Go binary that is known to be correct raises no false alarm in lock-step."""

import sys

import pytest

pytestmark = [
    pytest.mark.real_server,
    pytest.mark.skipif(sys.platform != "linux", reason="commands are explored on Linux only"),
]

TEST = """
def test_a_replica_set_scales(cluster):
    flags = ["--kubeconfig={kubeconfig}", "--secure-port=0", "--controllers=replicaset-controller"]
    cluster.start([BINARY, *flags])
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "web", "image": "web"}]}}
    spec = {"replicas": 2, "selector": {"matchLabels": labels}, "template": template}
    web = cluster.create({"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": {"name": "web"}, "spec": spec})
    cluster.wait_for(web, {"status": {"replicas": 2}})

    cluster.patch(web, {"spec": {"replicas": 1}})

    cluster.wait_for(web, {"status": {"replicas": 1, "observedGeneration": 2}})
    assert len(cluster.list("Pod")) == 1
"""


def test_the_real_replica_set_controller_raises_no_alarm(real_binaries, pytester):
    if not real_binaries.has_controller_manager:
        pytest.skip(f"{real_binaries.folder} has no kube-controller-manager")
    binary, k8s = real_binaries.folder / "kube-controller-manager", real_binaries.k8s
    pytester.makepyfile(TEST.replace("BINARY", repr(str(binary))))

    result = pytester.runpytest_subprocess("-p", "no:kmock", f"--kvtest-k8s={k8s}", "--kvtest-explore=10")

    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["tests: 1, runs: 10, *"])
