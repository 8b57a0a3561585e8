import pytest

HOSTNAME = "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def term(labels, topology=HOSTNAME, **more):
    return {REQUIRED: [{"labelSelector": {"matchLabels": labels}, "topologyKey": topology, **more}]}


@pytest.fixture
def place(cluster, kubernetes):
    return lambda pod: cluster.wait_for(cluster.create(pod), condition="PodScheduled").spec.node_name


@pytest.fixture
def refused(cluster, kubernetes):
    return lambda pod: cluster.wait_for(cluster.create(pod), condition="PodScheduled=False")


def why(pod):
    return pod.status.condition("PodScheduled").message


def test_picks_the_emptiest_node_then_the_first_by_name(place, make):
    assert [place(make.pod()) for _ in range(4)] == ["node01", "node02", "node03", "node01"]


def test_says_what_each_node_has_against_a_pod(cluster, kubernetes, refused, make):
    kubernetes.cordon("node01")
    taint = {"key": "gpu", "value": "yes", "effect": "NoSchedule"}
    cluster.patch(cluster.get("Node", "node02"), {"spec": {"taints": [taint]}})
    cluster.settle()

    pod = refused(make.pod(requests={"cpu": "1000"}))

    assert pod.status.condition("PodScheduled").reason == "Unschedulable"
    assert why(pod) == (
        "0/3 nodes are available: 1 Insufficient cpu, 1 node(s) had untolerated taint {gpu: yes}, "
        "1 node(s) were unschedulable."
    )
    cluster.events.expect("Warning FailedScheduling", on=pod)


def test_a_toleration_opens_a_tainted_node(cluster, place, make):
    cluster.patch(cluster.get("Node", "node01"), {"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}})

    assert place(make.pod()) == "node02"
    assert place(make.pod(spec={"tolerations": [{"key": "gpu", "operator": "Exists"}]})) == "node01"


def test_follows_the_selector_and_node_affinity(place, make):
    not_these = {"key": HOSTNAME, "operator": "NotIn", "values": ["node01", "node03"]}
    affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [not_these]}]}}}

    assert place(make.pod(spec={"nodeSelector": {HOSTNAME: "node03"}})) == "node03"
    assert place(make.pod(spec={"affinity": affinity})) == "node02"


def test_a_pod_that_finishes_makes_room(cluster, kubernetes, place, refused, make):
    spec = {"nodeSelector": {HOSTNAME: "node01"}, "restartPolicy": "Never"}
    first = make.pod(requests={"memory": "200Gi"}, spec=spec)
    place(first)
    second = refused(make.pod(requests={"memory": "200Gi"}, spec=spec))

    kubernetes.finish(first)

    assert cluster.wait_for(second, phase="Running").spec.node_name == "node01"


def test_an_init_container_needs_room_too(refused, make):
    hungry = {"name": "init", "image": "init", "resources": {"requests": {"cpu": "65"}}}

    assert "3 Insufficient cpu" in why(refused(make.pod(spec={"initContainers": [hungry]})))


def test_a_new_node_takes_a_waiting_pod(cluster, kubernetes, refused, make):
    pod = refused(make.pod(spec={"nodeSelector": {"disk": "ssd"}}))

    node = kubernetes.add_node(labels={"disk": "ssd"})

    assert cluster.wait_for(pod, phase="Running").spec.node_name == node.name == "node04"


def test_anti_affinity_works_both_ways(place, refused, make):
    for _ in range(3):
        place(make.pod(labels={"app": "db"}, spec={"affinity": {"podAntiAffinity": term({"app": "web"})}}))

    assert "3 node(s) didn't satisfy existing pods anti-affinity" in why(refused(make.pod(labels={"app": "web"})))
    shy = make.pod(spec={"affinity": {"podAntiAffinity": term({"app": "db"})}})
    assert "3 node(s) didn't match pod anti-affinity" in why(refused(shy))
    assert place(make.pod(spec={"affinity": {"podAntiAffinity": term({"app": "db"}, namespaces=["elsewhere"])}}))


def test_anti_affinity_spans_a_zone(cluster, place, make):
    for name, zone in (("node01", "a"), ("node02", "a"), ("node03", "b")):
        cluster.patch(cluster.get("Node", name), {"metadata": {"labels": {"zone": zone}}})
    cluster.settle()
    spread = {"affinity": {"podAntiAffinity": term({"app": "db"}, "zone")}}

    assert [place(make.pod(labels={"app": "db"}, spec=spread)) for _ in range(2)] == ["node01", "node03"]


def test_a_pod_waits_for_the_company_that_it_seeks(cluster, refused, make):
    pod = refused(make.pod(spec={"affinity": {"podAffinity": term({"app": "db"})}}))

    cluster.create(make.pod(labels={"app": "db"}, node="node03"))

    assert cluster.wait_for(pod, phase="Running").spec.node_name == "node03"


def test_a_host_port_is_taken_once_on_each_node(place, refused, make):
    spec = {"containers": [{"name": "web", "image": "web", "ports": [{"containerPort": 80, "hostPort": 80}]}]}
    for _ in range(3):
        place(make.pod(spec=spec))

    assert "3 node(s) didn't have free ports" in why(refused(make.pod(spec=spec)))


@pytest.mark.parametrize("spec", [{"schedulerName": "mine"}, {"schedulingGates": [{"name": "example.com/wait"}]}])
def test_leaves_alone_what_is_not_its_to_schedule(cluster, kubernetes, make, spec):
    pod = cluster.create(make.pod(spec=spec))

    cluster.settle()

    assert not cluster.get(pod).spec.node_name


def test_no_node_fits_until_the_test_relents(cluster, kubernetes, refused, make):
    with kubernetes.keep_unschedulable():
        pod = refused(make.pod())

    cluster.wait_for(pod, phase="Running")


def test_a_lagging_cache_does_not_overfill_a_node(cluster, kubernetes, make):
    with cluster.pause("scheduler"):
        for _ in range(4):
            cluster.create(make.pod(requests={"cpu": "40"}))
        cluster.settle()

    with cluster.faults.lag("scheduler", "Pod"):
        cluster.settle()

    assert sorted(pod.spec.node_name for pod in cluster.list("Pod")) == ["", "node01", "node02", "node03"]


def test_a_lagging_cache_does_not_hide_a_cordon(cluster, kubernetes, make):
    with cluster.faults.lag("scheduler", "Node"):
        kubernetes.cordon("node01")
        pod = cluster.create(make.pod())
        cluster.settle()

    assert cluster.wait_for(pod, phase="Running").spec.node_name == "node02"
