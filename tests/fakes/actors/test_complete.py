"""What `complete=True` adds."""

import ssl

import pytest

from kvtest.api.core import ConfigMap, Node, PersistentVolumeClaim, Pod


@pytest.fixture
def kubernetes(cluster):
    cluster.need("simulated-nodes", "whole-cluster")
    return cluster.start("kubernetes", complete=True)


def service(name, **spec):
    spec = {"type": "LoadBalancer", "ports": [{"port": 80}], **spec}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}


def mounting(make, source):
    pod = make.pod(spec={"volumes": [{"name": "v", **source}]})
    pod.raw["spec"]["containers"][0]["volumeMounts"] = [{"name": "v", "mountPath": "/v"}]
    return pod


def claim(storage_class):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return PersistentVolumeClaim(metadata={"name": "data"}, spec={**spec, "storageClassName": storage_class})


def waiting(pod):
    return pod.status.container("main").state.waiting or {}


def test_load_balancers_get_addresses_of_their_own(cluster, kubernetes):
    foreign = cluster.create(service("foreign", loadBalancerClass="example.com/lb"))
    made = [cluster.create(each) for each in (service("a"), service("b"), service("c", loadBalancerIP="192.0.2.7"))]

    served = [cluster.wait_for(each, lambda found: found.status.load_balancer.ingress) for each in made]

    a, b, c = (each.status.load_balancer.ingress[0].ip for each in served)
    assert a != b
    assert c == "192.0.2.7"
    assert not cluster.get(foreign).status.load_balancer.ingress


def test_the_kubelet_tells_of_a_pods_life(cluster, make, kubernetes, running):
    pod = running(make.pod())
    cluster.delete(pod)

    cluster.events.expect("Normal Killing", on=pod, message="Stopping container main")
    reasons = [event.reason for event in cluster.events if event.source.component == "kubelet"]
    assert reasons == ["Pulled", "Created", "Started", "Killing"]


def test_the_kubelet_tells_of_bad_images_and_crash_loops(cluster, make, kubernetes):
    unpulled, crashing = make.pod(), make.pod()
    kubernetes.keep_pending(unpulled)
    kubernetes.fail(crashing)

    cluster.events.expect("Warning Failed", on=cluster.create(unpulled), message="Error: ImagePullBackOff")
    cluster.events.expect("Warning BackOff", on=cluster.create(crashing), message="Back-off restarting")


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ({"secret": {"secretName": "s"}}, 'secret "s" not found'),
        ({"projected": {"sources": [{"configMap": {"name": "s"}}]}}, 'configmap "s" not found'),
    ],
)
def test_a_pod_waits_for_what_it_mounts(cluster, make, kubernetes, source, why):
    pod = cluster.create(mounting(make, source))
    cluster.events.expect("Warning FailedMount", on=pod, message=f'MountVolume.SetUp failed for volume "v" : {why}')
    assert waiting(cluster.get(pod)) == {"reason": "ContainerCreating"}

    cluster.create(make.secret(name="s"))
    cluster.create(make.config_map(name="s"))

    cluster.wait_for(pod, condition="Ready")


def test_a_pod_does_not_wait_for_what_is_optional_or_not_mounted(make, running):
    running(mounting(make, {"secret": {"secretName": "s", "optional": True}}))
    running(make.pod(spec={"volumes": [{"name": "v", "secret": {"secretName": "s"}}]}))


def test_a_container_waits_for_its_environment(cluster, make, kubernetes):
    pod = make.pod()
    pod.raw["spec"]["containers"][0]["env"] = [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "s", "key": "a"}}}]
    error = {"reason": "CreateContainerConfigError", "message": 'secret "s" not found'}
    pod = cluster.wait_for(cluster.create(pod), lambda found: waiting(found) == error)

    secret = cluster.create(make.secret(name="s"))
    cluster.events.expect("Warning Failed", on=pod, message=f"couldn't find key a in Secret {secret.key}")
    cluster.patch(secret, {"stringData": {"a": "b"}})

    cluster.wait_for(pod, condition="Ready")


@pytest.mark.parametrize("mode", ["Immediate", "WaitForFirstConsumer"])
def test_a_pod_is_not_scheduled_before_its_claim_is_bound(cluster, make, kubernetes, mode):
    pod = cluster.create(mounting(make, {"persistentVolumeClaim": {"claimName": "data"}}))
    cluster.events.expect("Warning FailedScheduling", on=pod, message='persistentvolumeclaim "data" not found')

    data = cluster.create(claim("fast"))
    cluster.events.expect("Warning FailedScheduling", on=pod, message="unbound immediate PersistentVolumeClaims")
    cluster.create(make.storage_class(name="fast", binding_mode=mode))

    cluster.wait_for(pod, condition="Ready")
    assert cluster.get(data).status.phase == "Bound"


def test_each_namespace_keeps_a_root_certificate(cluster, make, kubernetes):
    namespace = cluster.create(make.namespace())
    wanted = ConfigMap(metadata={"namespace": namespace.name, "name": "kube-root-ca.crt"})
    first = cluster.wait_for(wanted, lambda found: found.data)
    ssl.create_default_context(cadata=first.data["ca.crt"])

    cluster.delete(first)

    cluster.wait_for(wanted, lambda found: found.uid != first.uid)


def test_system_pods_run_from_the_start_and_outlast_a_drain(cluster, kubernetes):
    def running_names():
        return [pod.name for pod in cluster.list(Pod, namespace="kube-system") if pod.status.is_true("Ready")]

    names = running_names()
    kubernetes.drain(cluster.list(Node)[0])

    assert len(names) == 6
    assert running_names() == names


def test_a_bundle_that_requires_it_passes_the_option_on(cluster, make):
    cluster.need("simulated-nodes", "own-controllers")
    kubevirt = cluster.start("kubevirt", complete=True)
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")

    cluster.events.expect("Normal Started", on=kubevirt.launcher_pod(vmi))
