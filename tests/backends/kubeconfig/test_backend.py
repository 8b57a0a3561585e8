"""The named cluster is this process's real server, which `real` lends and cleans up."""

import json
import threading
from contextlib import closing

import pytest

from kvtest import Cluster, Make, UsageError
from kvtest.api.core import ConfigMap, Namespace, Node, Pod
from kvtest.api.kubevirt import KubeVirt
from kvtest.backends.kubeconfig.backend import KubeconfigProvider
from kvtest.backends.kubeconfig.turns import Turn
from kvtest.backends.provider import Settings
from kvtest.cluster.harness import Harness
from kvtest.cluster.needs import Lacking
from kvtest.runtime.http import HttpTransport

pytestmark = [pytest.mark.real_server, pytest.mark.usefixtures("real_binaries", "private_cache")]


@pytest.fixture
def guest(real):
    providers = []

    def open_guest(*needs, versions=("1.34",), **settings):
        providers.append(KubeconfigProvider(Settings(versions, kubeconfig=real.kubeconfig, **settings)))
        providers[-1].prepare()
        return Cluster(Harness(providers[-1].open("1.34", needs)))

    yield open_guest
    for provider in providers:
        provider.close()


@pytest.fixture
def theirs(real):
    return real.create(ConfigMap(metadata={"name": "theirs", "namespace": "default"}, data={"a": "1"}))


def inventory(cluster):
    kinds = ("Namespace", "Node", "ConfigMap", "Pod", "Lease", "ClusterRole", "ServiceAccount")
    return [str(obj) for kind in kinds for obj in cluster.list(kind, namespace="*")]


def test_the_clusters_of_one_run_do_not_wait_for_each_other(real):
    provider = KubeconfigProvider(Settings(["1.34"], kubeconfig=real.kubeconfig, whole_cluster=True))

    with (
        closing(provider),
        closing(provider.open("1.34")) as shared,
        closing(provider.open("1.34", ["whole-cluster"])) as own,
    ):
        assert shared.namespace != own.namespace


def test_all_that_a_test_made_goes_and_nothing_else(real, guest, theirs):
    before = inventory(real)

    with guest() as cluster:
        assert cluster.k8s == real.k8s
        cluster.create(ConfigMap(metadata={"name": "stuck", "finalizers": ["example.com/stuck"]}))
        cluster.create(Namespace(metadata={"name": "second"}))
        cluster.create(ConfigMap(metadata={"name": "a", "namespace": "second"}))
        cluster.create({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "r"}})

    assert inventory(real) == before


@pytest.mark.parametrize("whole_cluster", [False, True])
def test_what_kvtest_did_not_create_is_never_deleted(real, guest, theirs, whole_cluster):
    with guest(whole_cluster=whole_cluster) as cluster:
        for victim in (theirs, real.get(Namespace, real.namespace)):
            with pytest.raises(Lacking, match="that kvtest did not create"):
                cluster.delete(victim)

    assert real.get(theirs).raw == theirs.raw


def test_an_object_that_took_the_name_of_ours_is_not_ours(real, guest):
    with guest() as cluster:
        ours = cluster.create(Node(metadata={"name": "n"}))
        real.delete(ours)
        successor = real.create(Node(metadata={"name": "n"}))
        with pytest.raises(Lacking):
            cluster.delete(Node, "n")

    assert real.get(successor).uid == successor.uid


def test_editing_what_the_cluster_shares_needs_consent(real, guest, theirs):
    with pytest.raises(Lacking, match="--kvtest-whole-cluster"):
        guest("whole-cluster")
    with guest() as cluster:
        with pytest.raises(Lacking, match="--kvtest-whole-cluster"):
            cluster.patch(theirs, {"data": {"a": "2"}})
        with pytest.raises(Lacking, match="--kvtest-whole-cluster"):
            cluster.create(ConfigMap(metadata={"name": "new", "namespace": "default"}))

    assert [obj.raw for obj in real.list(ConfigMap, namespace="default")] == [theirs.raw]


def test_with_consent_a_cordon_is_taken_back_and_others_edits_stay(real, guest):
    node = real.create(Node(metadata={"name": "n"}))

    with guest("whole-cluster", whole_cluster=True) as cluster:
        assert cluster.patch(node, {"spec": {"unschedulable": True}}).spec.unschedulable
        real.patch(node, {"metadata": {"labels": {"edited": "meanwhile"}}})

    assert (real.get(node).spec.raw, real.get(node).labels) == (node.spec.raw, {"edited": "meanwhile"})


def test_kubevirt_scenarios_use_the_clusters_own_controllers_or_are_skipped(real, guest):
    with guest(simulate_nodes=True) as cluster, pytest.raises(Lacking, match="needs kubevirt, which this cluster"):
        cluster.start("kubevirt")
    real.seed(KubeVirt(metadata={"name": "kubevirt"}, spec={}, status={"phase": "Deployed"}))

    with guest(simulate_nodes=True) as cluster:
        cluster.start("kubevirt")
        cluster.create(Make().vmi())
        cluster.settle()

        assert cluster.list(Pod) == []
        with pytest.raises(Lacking, match="own-controllers"):
            cluster.pause("vmi-controller")


def test_simulated_nodes_run_our_pods_alone_and_leave_with_the_test(real, guest):
    stranger = real.create(Make().pod())
    before = inventory(real)
    with guest() as cluster, pytest.raises(Lacking, match="--kvtest-simulate-nodes"):
        cluster.start("kubernetes")

    with guest(simulate_nodes=True) as cluster:
        cluster.start("kubernetes")
        pod = cluster.wait_for(cluster.create(Make().pod()), phase="Running")
        assert cluster.wait_for("Lease", f"kube-node-lease/{pod.spec.node_name}").spec.renew_time
        assert [found.name for found in cluster.list(Pod, namespace="*")] == [pod.name]

    assert real.get(stranger).raw == stranger.raw
    assert inventory(real) == before


def test_nodes_are_not_simulated_beside_real_ones(real, guest):
    real.create(Node(metadata={"name": "metal"}))

    with pytest.raises(UsageError, match="but this has metal"):
        guest(simulate_nodes=True)


def test_a_version_that_the_cluster_does_not_run_stops_the_run(guest):
    with pytest.raises(UsageError, match=r"runs Kubernetes 1\.\d+, not 1\.20"):
        guest(versions=["1.20"], versions_are_chosen=True)


def test_a_tests_kubeconfig_reaches_its_namespace(guest):
    with guest() as cluster, closing(HttpTransport(cluster.kubeconfig)) as http:
        assert http.is_ready()
        assert f'"namespace": "{cluster.namespace}"' in cluster.kubeconfig.read_text()


@pytest.mark.parametrize("skip", [True, False])
def test_an_unknown_certificate_is_refused_unless_the_kubeconfig_says_to_skip_the_check(real, tmp_path, skip):
    config = json.loads(real.kubeconfig.read_text())
    server = config["clusters"][0]["cluster"]
    del server["certificate-authority"]
    server["insecure-skip-tls-verify"] = skip
    (tmp_path / "config").write_text(json.dumps(config))

    with closing(HttpTransport(tmp_path / "config")) as http:
        assert http.is_ready() == skip


def test_a_test_that_wants_the_cluster_alone_waits_for_the_others():
    order = []
    with closing(Turn("cluster")) as sharer, closing(Turn("cluster")) as loner:
        waiter = threading.Thread(target=lambda: (loner.be_alone(), order.append("alone")))
        waiter.start()
        waiter.join(0.05)
        order.append("shared")
        sharer.close()
        waiter.join()

    assert order == ["shared", "alone"]
