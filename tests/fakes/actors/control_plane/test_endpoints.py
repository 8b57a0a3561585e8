import pytest

from kvtest import FakeCluster, Make

SLICES = "kubernetes.io/service-name=shop"


@pytest.fixture
def shop(cluster, kubernetes):
    def create(**spec):
        spec = {"selector": {"app": "shop"}, "ports": [{"port": 80, "targetPort": 8080}], **spec}
        metadata = {"name": "shop", "labels": {"team": "a"}}
        return cluster.create({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec})

    return create


def slices(cluster):
    return [found.raw for found in cluster.list("EndpointSlice", labels=SLICES)]


def conditions(cluster):
    return {each["targetRef"]["name"]: each["conditions"] for s in slices(cluster) for each in s["endpoints"] or ()}


def subsets(cluster):
    return [subset for found in cluster.list("Endpoints", labels="team=a") for subset in found.raw.get("subsets", ())]


def test_a_ready_pod_is_published_both_ways(cluster, make, running, shop):
    pod = running(make.pod(labels={"app": "shop"}, spec={"hostname": "one", "subdomain": "shop"}))
    service = shop(clusterIP="None")
    target = {"kind": "Pod", "namespace": pod.namespace, "name": pod.name, "uid": pod.uid}
    identity = {"targetRef": target, "nodeName": pod.spec.node_name, "hostname": "one"}

    [found] = cluster.wait_until(lambda: slices(cluster))
    [subset] = cluster.wait_until(lambda: subsets(cluster))

    ready = {"ready": True, "serving": True, "terminating": False}
    assert found["endpoints"] == [{"addresses": [pod.status.pod_ip], "conditions": ready, **identity}]
    assert found["ports"] == [{"name": "", "port": 8080, "protocol": "TCP"}]
    assert found["metadata"]["ownerReferences"] == [service.as_owner().raw]
    assert found["metadata"]["labels"] == {
        "team": "a",
        "kubernetes.io/service-name": "shop",
        "service.kubernetes.io/headless": "",
        "endpointslice.kubernetes.io/managed-by": "endpointslice-controller.k8s.io",
    }
    addresses = [{"ip": pod.status.pod_ip, **identity}]
    assert subset == {"addresses": addresses, "ports": [{"port": 8080, "protocol": "TCP"}]}


def test_unready_and_terminating_pods_are_marked(cluster, make, kubernetes, running, shop):
    unready, leaving = (make.pod(name=name, labels={"app": "shop"}) for name in ("unready", "leaving"))
    kubernetes.keep_unready(unready)
    kubernetes.keep_terminating(leaving)
    shop()
    cluster.create(unready)
    cluster.delete(running(leaving))

    wanted = {
        "unready": {"ready": False, "serving": False, "terminating": False},
        "leaving": {"ready": False, "serving": True, "terminating": True},
    }
    cluster.wait_until(lambda: conditions(cluster) == wanted)
    cluster.wait_until(lambda: [set(each) for each in subsets(cluster)] == [{"notReadyAddresses", "ports"}])


def test_a_named_port_is_looked_up_in_each_pod(cluster, make, running, shop):
    for number in (81, 82):
        pod = make.pod(labels={"app": "shop"})
        pod.raw["spec"]["containers"][0]["ports"] = [{"name": "web", "containerPort": number}]
        running(pod)
    shop(ports=[{"port": 80, "targetPort": "web"}])

    for published in (slices, subsets):
        cluster.wait_until(lambda of=published: sorted(each["ports"][0]["port"] for each in of(cluster)) == [81, 82])


def test_a_service_keeps_an_empty_slice_until_it_is_deleted(cluster, make, running, shop):
    pod, service = running(make.pod(labels={"app": "shop"})), shop()
    cluster.wait_until(lambda: conditions(cluster))

    cluster.patch(pod, {"metadata": {"labels": {"app": "other"}}})
    cluster.wait_until(lambda: [(each["endpoints"], each["ports"]) for each in slices(cluster)] == [(None, None)])
    cluster.wait_until(lambda: not subsets(cluster))

    cluster.delete(service)
    cluster.wait_until(lambda: not slices(cluster) and not cluster.list("Endpoints", labels="team=a"))


@pytest.mark.kvtest_needs("deterministic-loop")
def test_a_large_service_takes_several_slices_and_few_writes(cluster, make, shop):
    writes = []
    cluster.backend.fake_server.observers.append(lambda commit: writes.append(commit.caller.name))
    shop()
    cluster.create(make.deployment(name="shop", replicas=120))
    cluster.settle()

    assert sorted(len(each["endpoints"]) for each in slices(cluster)) == [20, 100]
    assert len(subsets(cluster)[0]["addresses"]) == 120
    assert writes.count("endpoints-controller") < 30


def test_publishing_changes_no_other_objects_name_or_uid():
    def uid_of_a_later_pod(without):
        with FakeCluster() as cluster:
            cluster.start("kubernetes", without=without)
            spec = {"selector": {"app": "shop"}, "ports": [{"port": 80}]}
            cluster.create({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "shop"}, "spec": spec})
            cluster.settle()
            return cluster.create(Make().pod()).uid

    assert uid_of_a_later_pod([]) == uid_of_a_later_pod(["endpoints-controller", "endpoint-slice-controller"])
