import pytest

from kvtest.api.errors import BadRequest
from kvtest.api.wire import Request


def create(cluster, resource, body, api_version="v1"):
    body = {"metadata": {"name": "a"}, **body}
    request = Request(cluster.client.caller, "create", api_version, resource, cluster.namespace, body=body)
    request.params = {"dryRun": "All"}
    return cluster.client.send(request)


def pod(container=(), **spec):
    return {"spec": {"containers": [{"name": "c", "image": "i", **dict(container)}], **spec}}


def test_empty_values_vanish_unless_they_are_behind_a_pointer(cluster):
    given = pod({"env": [], "securityContext": {}}, hostNetwork=False, hostname="", enableServiceLinks=False)
    spec = create(cluster, "pods", given).body["spec"]

    assert not spec.keys() & {"hostNetwork", "hostname"}
    assert "env" not in spec["containers"][0]
    assert spec["enableServiceLinks"] is False
    assert spec["containers"][0]["securityContext"] == {}


def test_structs_that_are_not_behind_a_pointer_are_always_written(cluster):
    source = {"resourceFieldRef": {"resource": "limits.cpu"}}
    container = create(cluster, "pods", pod({"env": [{"name": "A", "valueFrom": source}]})).body["spec"]["containers"][
        0
    ]

    assert container["resources"] == {}
    assert container["env"][0]["valueFrom"]["resourceFieldRef"]["divisor"] == "0"


def test_a_null_field_is_absent_and_a_null_element_is_empty(cluster):
    spec = create(cluster, "pods", pod({"args": [None]}, nodeName=None, nodeSelector={"a": None})).body["spec"]

    assert "nodeName" not in spec
    assert (spec["containers"][0]["args"], spec["nodeSelector"]) == ([""], {"a": ""})


def test_an_empty_list_that_is_always_written_comes_back_null(cluster):
    assert create(cluster, "roles", {"rules": []}, "rbac.authorization.k8s.io/v1").body["rules"] is None


@pytest.mark.filterwarnings("ignore:.*dropped the unknown field:kvtest.KvtestWarning")
def test_unknown_fields_are_dropped_and_named(cluster):
    response = create(cluster, "pods", pod({"Image": "j"}, node_name="n"))

    assert "node_name" not in response.body["spec"]
    assert response.warnings == ('unknown field "spec.containers[0].Image"', 'unknown field "spec.node_name"')


def test_quantities_times_and_bytes_become_canonical(cluster):
    limits = {"cpu": 0.5, "memory": "1024Mi"}
    container = create(cluster, "pods", pod({"resources": {"limits": limits}})).body["spec"]["containers"][0]
    lease = {"spec": {"renewTime": "2020-01-01T01:00:00.100000+01:00"}}

    assert container["resources"]["limits"] == {"cpu": "500m", "memory": "1Gi"}
    assert create(cluster, "leases", lease, "coordination.k8s.io/v1").body["spec"] == {
        "renewTime": "2020-01-01T00:00:00.100000Z"
    }
    assert create(cluster, "configmaps", {"binaryData": {"a": "YR\n=="}}).body["binaryData"] == {"a": "YQ=="}


@pytest.mark.parametrize(
    ("body", "found", "where"),
    [
        (pod({"env": [{"value": 80}]}), "number", "EnvVar.spec.containers.env.value of type string"),
        (pod({"command": "ls"}), "string", "Container.spec.containers.command of type []string"),
        (pod(restartPolicy=True), "bool", "PodSpec.spec.restartPolicy of type v1.RestartPolicy"),
        (pod(priority=True), "bool", "PodSpec.spec.priority of type int32"),
        (pod(priority=1.0), "number 1.0", "PodSpec.spec.priority of type int32"),
        (pod(priority=2**31), "number 2147483648", "PodSpec.spec.priority of type int32"),
        (pod(overhead=[]), "array", "PodSpec.spec.overhead of type v1.ResourceList"),
        ({"spec": {"containers": {}}}, "object", "PodSpec.spec.containers of type []v1.Container"),
    ],
)
def test_a_wrong_type_is_refused_in_gos_words(cluster, body, found, where):
    with pytest.raises(BadRequest) as refusal:
        create(cluster, "pods", body)
    assert refusal.value.message.endswith(f"as a Pod: json: cannot unmarshal {found} into Go struct field {where}")


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ({"binaryData": {"a": "hello world"}}, "illegal base64 data at input byte 5"),
        ({"binaryData": {"a": "YQ"}}, "illegal base64 data at input byte 0"),
        ({"binaryData": {"a": "YQ==YQ=="}}, "illegal base64 data at input byte 4"),
        ({"metadata": {"creationTimestamp": "2020-01-01"}}, 'cannot parse "" as "T"'),
        ({"metadata": {"creationTimestamp": "2020-02-30T00:00:00Z"}}, "day out of range"),
    ],
)
def test_malformed_bytes_and_times_are_refused(cluster, body, ending):
    with pytest.raises(BadRequest) as refusal:
        create(cluster, "configmaps", body)
    assert refusal.value.message.endswith(ending)


def test_true_does_not_pass_for_an_unchanged_one(cluster):
    lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "a"}}
    stored = cluster.create(lease | {"spec": {"leaseTransitions": 1}}).raw

    with pytest.raises(BadRequest, match="cannot unmarshal bool"):
        cluster.update(stored | {"spec": {"leaseTransitions": True}})
