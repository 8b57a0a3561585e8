import copy
import pickle

import pytest

from kvtest.api.core import Pod
from kvtest.api.workloads import Deployment
from kvtest.schema.checked_views import Schemas

SERVICE = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": {"ports": [{"port": 80}]}}
FREE = {"x-kubernetes-preserve-unknown-fields": True}
TEXT = {"type": "string"}


def struct(**properties):
    return {"type": "object", "properties": properties}


def definition(**spec):
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": struct(spec=struct(**spec))},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "kiosks.checked.example.com"},
        "spec": {
            "group": "checked.example.com",
            "scope": "Namespaced",
            "names": {"kind": "Kiosk", "plural": "kiosks"},
            "versions": [version],
        },
    }


@pytest.fixture
def kiosk(cluster):
    cluster.apply(
        definition(
            ownerID=TEXT,
            extras=struct(known=struct(colour=TEXT)) | FREE,
            shelves={"type": "object", "additionalProperties": struct(height=TEXT)},
            notes={"type": "array", "items": struct(text=TEXT)} | FREE,
        )
    )
    kind = {"apiVersion": "checked.example.com/v1", "kind": "Kiosk"}
    return cluster.create(kind | {"metadata": {"name": "a"}, "spec": {"notes": [{"text": "a"}]}})


@pytest.mark.parametrize(
    "hand_out",
    [
        lambda cluster, web: web,
        lambda cluster, web: web.copy(),
        lambda cluster, web: cluster.get(web),
        lambda cluster, web: cluster.list("Deployment")[0],
        lambda cluster, web: cluster.update(web),
        lambda cluster, web: cluster.patch(web, {}),
        lambda cluster, web: cluster.apply(web)[0],
        lambda cluster, web: cluster.wait_for(web),
        lambda cluster, web: cluster.seed(Deployment(metadata={"name": "seeded"}, spec=web.spec))[0],
    ],
)
def test_whatever_the_cluster_hands_out_refuses_a_misspelt_field(cluster, make, hand_out):
    web = hand_out(cluster, cluster.create(make.deployment()))

    assert isinstance(web, Deployment)
    with pytest.raises(AttributeError, match=r"^Deployment.status has no field 'redy_replicas'.*'ready_replicas'"):
        _ = web.status.redy_replicas


@pytest.mark.parametrize(
    ("mistake", "meant"),
    [
        (lambda cluster, make: cluster.create(SERVICE).stauts, "status"),
        (lambda cluster, make: cluster.create(SERVICE).lables, "labels"),
        (lambda cluster, make: cluster.create(SERVICE).spec.ports[0].node_prot, "node_port"),
        (lambda cluster, make: cluster.create(SERVICE).spec.session_affinity_config.clent_ip, "client_ip"),
        (lambda cluster, make: setattr(cluster.create(make.deployment()).spec, "pased", True), "paused"),
        (lambda cluster, make: cluster.create(make.pod()).spec.security_context.run_as_usr, "run_as_user"),
        (lambda cluster, make: cluster.create(make.pod()).status.phse, "phase"),
        (lambda cluster, make: cluster.wait_for(cluster.create(make.job()), lambda job: job.status.faild), "failed"),
    ],
)
def test_a_misspelt_field_is_refused_at_any_depth(cluster, make, mistake, meant):
    with pytest.raises(AttributeError, match=f"Did you mean '{meant}'"):
        mistake(cluster, make)


def test_an_absent_field_of_the_schema_is_empty_and_is_written_as_the_schema_spells_it(cluster):
    service = cluster.create(SERVICE)
    assert not any([service.spec.external_ips, service.spec.selector.app, service.status.load_balancer.ingress])

    service.spec.external_ips = ["192.0.2.1"]
    service.spec.session_affinity_config.client_ip.timeout_seconds = 5
    service.spec.ports[0].name = "web"
    service.spec.ports.append({"port": 81})

    assert service.raw["spec"]["externalIPs"] == ["192.0.2.1"]
    assert service.raw["spec"]["sessionAffinityConfig"] == {"clientIP": {"timeoutSeconds": 5}}
    assert [port.get("name") for port in service.raw["spec"]["ports"]] == ["web", None]


@pytest.fixture(params=["made", "created"])
def pod(request, cluster, make):
    return make.pod() if request.param == "made" else cluster.create(make.pod())


def test_a_typed_view_reads_an_absent_field_that_only_the_schema_has_as_empty(pod):
    before, spec = copy.deepcopy(pod.raw), pod.spec

    assert (spec.host_aliases, spec.containers[0].env_from, spec.containers[0].env) == ([], [], [])
    assert (spec.subdomain, spec.active_deadline_seconds, spec.host_pid, spec.overhead) == ("", 0, False, {})
    assert not spec.containers[0].liveness_probe.http_get.path
    assert pod.raw == before


def test_a_typed_view_writes_it_as_the_schema_spells_it(pod):
    pod.spec.host_pid = False
    pod.spec.service_account_name = "robot"
    pod.spec.host_aliases.append({"ip": "192.0.2.1"})
    pod.spec.host_aliases[0].hostnames.append("db")
    pod.spec.containers[0].env.append({"name": "A"})
    pod.spec.containers[0].liveness_probe.http_get.port = 80

    spec = pod.raw["spec"]
    assert (spec["hostPID"], spec["serviceAccountName"]) == (False, "robot")
    assert spec["hostAliases"] == [{"ip": "192.0.2.1", "hostnames": ["db"]}]
    assert spec["containers"][0]["env"] == [{"name": "A"}]
    assert spec["containers"][0]["livenessProbe"] == {"httpGet": {"port": 80}}


def test_a_typed_view_still_refuses_a_misspelt_field(pod):
    with pytest.raises(AttributeError, match=r"^PodSpec has no field 'host_alaises'. Did you mean 'host_aliases'"):
        _ = pod.spec.host_alaises
    with pytest.raises(AttributeError, match="Did you mean 'working_dir'"):
        pod.spec.containers[0].workng_dir = "/"


def test_its_class_still_stands_for_the_kind(pod):
    assert {Pod: "found"}[type(pod)] == "found"


def test_what_make_returns_knows_the_crds_of_its_bundle(make):
    devices = make.vmi().spec.domain.devices

    assert devices.host_devices == []
    with pytest.raises(AttributeError, match="Did you mean 'host_devices'"):
        _ = devices.host_devises


def test_the_untyped_parts_of_what_make_returns_take_any_name(make):
    web = make.deployment()

    web.spec.from_the_future = 1
    web.spec.template.spec.host_ipc = True

    assert (web.raw["spec"]["fromTheFuture"], web.template["spec"]["hostIPC"]) == (1, True)


def test_a_custom_resource_is_checked_only_where_the_server_would_prune(kiosk):
    spec = kiosk.spec
    assert not any([spec.owner_id, spec.extras.any.thing, spec.shelves.top.height, spec.notes[0].anything])

    for view, mistake in [(spec, "ownr_id"), (spec.extras.known, "color"), (spec.shelves.top, "heigth")]:
        with pytest.raises(AttributeError, match="Did you mean"):
            getattr(view, mistake)


def test_a_field_that_a_crd_has_gained_is_allowed(cluster, kiosk):
    assert not hasattr(kiosk.spec, "awning")

    cluster.apply(definition(awning=TEXT))

    assert not kiosk.spec.awning


def test_without_a_schema_any_name_is_allowed():
    assert not Schemas(lambda obj: None).checked(Deployment()).status.anything


def test_copies_and_pickles_are_plain_views(cluster, make):
    web = cluster.create(make.deployment())

    for other in (copy.deepcopy(web), pickle.loads(pickle.dumps(web)), type(web)(web.raw)):
        assert (type(other), other) == (Deployment, web)
