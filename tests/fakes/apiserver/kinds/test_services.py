import pytest

pytestmark = pytest.mark.usefixtures("no_services_left")


@pytest.fixture
def no_services_left(cluster):
    yield
    for service in cluster.list("Service"):
        cluster.delete(service)


def node_port(service):
    return service["spec"]["ports"][0].get("nodePort")


def test_address_is_held_until_its_service_goes(cluster, objects):
    first = objects.create("Service")
    rival = {"metadata.name": "b", "spec.clusterIP": first["spec"]["clusterIP"]}
    objects.assert_refused("spec.clusterIPs: Invalid value", objects.create, "Service", rival)

    cluster.delete(first)

    assert objects.create("Service", rival)["spec"]["clusterIPs"] == first["spec"]["clusterIPs"]


def test_node_port_is_released_by_a_change_of_type(objects):
    first = objects.create("Service", {"spec.type": "NodePort"})
    rival = {"metadata.name": "b", "spec.type": "NodePort", "spec.ports.0.nodePort": node_port(first)}
    objects.assert_refused("spec.ports[0].nodePort: Invalid value", objects.create, "Service", rival)

    assert node_port(objects.update(first, {"spec.type": "ClusterIP"})) is None
    assert node_port(objects.create("Service", rival)) == node_port(first)


def test_update_that_omits_allocations_keeps_them(cluster, objects):
    balanced = {"spec.type": "LoadBalancer", "spec.externalTrafficPolicy": "Local"}
    created = objects.create("Service", balanced)

    assert cluster.update(objects.new("Service", balanced)).raw["spec"] == created["spec"]
    assert created["spec"]["healthCheckNodePort"] != node_port(created)


def test_both_protocols_of_a_port_share_a_node_port(objects):
    ports = [{"name": "tcp", "port": 53}, {"name": "udp", "port": 53, "protocol": "UDP"}]
    tcp, udp = objects.create("Service", {"spec.type": "NodePort", "spec.ports": ports})["spec"]["ports"]

    assert tcp["nodePort"] == udp["nodePort"]


def test_external_name_gives_up_the_address(objects):
    alias = objects.update(objects.create("Service"), {"spec.type": "ExternalName", "spec.externalName": "example.com"})

    assert alias["spec"].keys() == {"type", "externalName", "ports", "sessionAffinity"}
