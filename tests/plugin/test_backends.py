import json
import socket

import pytest

pytestmark = pytest.mark.usefixtures("private_cache")


@pytest.fixture
def run(pytester):
    def run(source, *arguments):
        pytester.makepyfile(f"import pytest\n{source}")
        return pytester.runpytest("-p", "no:asyncio", "-p", "no:kmock", *arguments)

    return run


def test_each_cluster_test_runs_once_for_each_version(run):
    result = run(
        "def test_cluster(cluster, request): assert request.node.name.endswith(cluster.k8s + ']')\n"
        "@pytest.mark.kvtest_min_k8s('1.31')\n"
        "def test_new(cluster): pass\n"
        "def test_plain(): pass",
        "--kvtest-k8s=1.29,1.34",
        "-v",
    )

    result.assert_outcomes(passed=4, skipped=1)
    result.stdout.fnmatch_lines(["*1 test: needs Kubernetes 1.31 or newer", "*::test_new[[]k8s-1.29[]]"])


def test_the_summary_of_skips_counts_by_reason_across_workers(run):
    result = run(
        "@pytest.mark.kvtest_min_k8s('1.100')\n@pytest.mark.parametrize('n', range(5))\ndef test_it(cluster, n): pass",
        "-n1",
    )

    result.assert_outcomes(skipped=5)
    result.stdout.fnmatch_lines(["*skipped on this back end*", "5 tests: needs Kubernetes 1.100*", "*and 2 more*"])


def test_tests_that_use_a_cluster_can_be_selected(run):
    source = (
        "@pytest.fixture\ndef indirect(cluster): pass\ndef test_indirect(indirect): pass\ndef test_plain(make): pass"
    )

    run(source, "-m", "kvtest_cluster").assert_outcomes(passed=1, deselected=1)


def test_crds_named_for_the_run_replace_the_bundled_ones(run, pytester):
    from kvtest.bundles.base import find_bundle

    crd = json.loads(json.dumps(find_bundle("kubevirt").crds()[0]))
    crd["metadata"]["labels"] = {"from": "upstream"}
    pytester.makefile(".json", crd=json.dumps(crd))
    pytester.makeini("[pytest]\nkvtest_crds = crd.json")

    result = run(
        "def test_it(cluster):\n"
        "    cluster.start('kubevirt')\n"
        f"    assert cluster.get('crd', {crd['metadata']['name']!r}).labels == {{'from': 'upstream'}}"
    )

    result.assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--kvtest-backend=apiserver --kvtest-k8s=1.31", "*no kube-apiserver 1.31*kvtest setup --k8s 1.31"),
        ("--kvtest-backend=apiserver --kvtest-assets=nowhere", "*nowhere has no executable kube-apiserver or etcd"),
        ("--kvtest-backend=real", "*takes one of fake, apiserver, kind, kubeconfig, not 'real'"),
        ("--kvtest-backend=kubeconfig", "*name the cluster with --kvtest-kubeconfig*"),
        ("--kvtest-backend=kubeconfig --kvtest-kubeconfig=nope", "*there is no kubeconfig at *nope"),
        ("--kvtest-kubeconfig=config", "*needs --kvtest-backend=kubeconfig*"),
        ("--kvtest-k8s=latest", "*takes versions such as 1.31,1.34, not 'latest'"),
        ("--kvtest-k8s=1.34,1.2", "*Kubernetes 1.2 is not available*"),
        ("--kvtest-crds=nope.yaml", "*nope.yaml*"),
    ],
)
def test_a_run_that_cannot_work_stops_once_and_says_why(run, arguments, message):
    result = run("def test_one(cluster): pass\ndef test_two(cluster): pass", *arguments.split())

    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


def test_a_cluster_that_does_not_answer_stops_the_run(run, pytester):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        config = {
            "current-context": "c",
            "clusters": [{"name": "c", "cluster": {"server": f"https://127.0.0.1:{deaf.getsockname()[1]}"}}],
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        }
        pytester.makefile(".json", config=json.dumps(config))

        result = run("def test_it(cluster): pass", "--kvtest-backend=kubeconfig", "--kvtest-kubeconfig=config.json")

    result.stderr.fnmatch_lines(["*cannot use the cluster that *config.json names: cannot reach*"])
