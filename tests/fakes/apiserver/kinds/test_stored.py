"""What a row of `answers/` cannot show: objects as they are read back, their owners, and their neighbours' effects."""

import base64
import json

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.fakes.apiserver.kinds.smallest import smallest


def test_autoscaler_keeps_its_metrics_and_behaviour_through_v1(api):
    v1, v2 = (
        api.resource(f"autoscaling/{v}", "horizontalpodautoscalers", "HorizontalPodAutoscaler") for v in ("v1", "v2")
    )
    metric = {
        "type": "Pods",
        "pods": {"metric": {"name": "m"}, "target": {"type": "AverageValue", "averageValue": "1"}},
    }
    spec = smallest("HorizontalPodAutoscaler", "a")["spec"] | {"metrics": [metric], "behavior": {}}
    before = v2.create(spec=spec)

    carried = v1.patch({"spec": {"maxReplicas": 5}})["metadata"]["annotations"]

    assert json.loads(carried["autoscaling.alpha.kubernetes.io/metrics"])[0]["pods"]["metricName"] == "m"
    assert v2.get()["spec"] == before["spec"] | {"maxReplicas": 5}
    assert "annotations" not in v2.get()["metadata"]


@pytest.mark.parametrize(("key", "text"), [("metrics", "["), ("metrics", '[{"type": 5}]'), ("behavior", '{"a": 1}')])
def test_garbled_annotation_of_an_autoscaler_is_dropped(api, key, text):
    v1 = api.resource("autoscaling/v1", "horizontalpodautoscalers", "HorizontalPodAutoscaler")
    annotations = {f"autoscaling.alpha.kubernetes.io/{key}": text}

    stored = v1.create(metadata={"annotations": annotations}, spec=smallest("HorizontalPodAutoscaler", "a")["spec"])

    assert "annotations" not in stored["metadata"]


def test_empty_rules_of_a_role_have_an_owner(api):
    role = api.resource("rbac.authorization.k8s.io/v1", "roles", "Role").create(rules=[])

    assert (role["rules"], role["metadata"]["managedFields"][0]["fieldsV1"]) == (None, {"f:rules": {}})


def test_key_of_an_owned_item_is_escaped_as_go_does_it(api):
    pod = api.pods.create(spec=api.pods.new()["spec"] | {"imagePullSecrets": [{"name": "<&>"}]})

    owned = pod["metadata"]["managedFields"][0]["fieldsV1"]["f:spec"]["f:imagePullSecrets"]
    assert 'k:{"name":"\\u003c\\u0026\\u003e"}' in owned


@pytest.mark.parametrize(
    ("approval", "reason", "message"),
    [
        ("unapproved, a test", "UnapprovedAnnotation", 'not approved: "unapproved, a test"'),
        ("https://a.example/1", "ApprovedAnnotation", "approved in https://a.example/1"),
    ],
)
def test_crd_in_a_protected_group_has_its_approval_judged(cluster, api, approval, reason, message):
    group = f"{cluster.namespace}.k8s.io"
    spec, name = smallest("CustomResourceDefinition", "")["spec"] | {"group": group}, f"things.{group}"
    api.crds.create(name, {"annotations": {"api-approved.kubernetes.io": approval}}, spec=spec)

    def verdict():
        conditions = api.crds.get(name)["status"]["conditions"] or ()
        return [(each["reason"], each["message"]) for each in conditions if "Approval" in each["type"]]

    assert cluster.wait_until(verdict) == [(reason, message)]
    api.crds.delete(name)


@pytest.mark.kvtest_min_k8s("1.34")
def test_request_for_devices_is_for_exactly_one(api):
    claims = api.resource("resource.k8s.io/v1", "resourceclaims", "ResourceClaim")

    claim = claims.create(spec={"devices": {"requests": [{"name": "a", "exactly": {"deviceClassName": "c"}}]}})

    [request] = claim["spec"]["devices"]["requests"]
    assert request["exactly"] == {"deviceClassName": "c", "allocationMode": "ExactCount", "count": 1}


@pytest.mark.kvtest_min_k8s("1.34")
def test_attributes_class_is_protected(api):
    classes = api.resource("storage.k8s.io/v1", "volumeattributesclasses", "VolumeAttributesClass").but(namespace="")

    made = classes.send("create", body=classes.new(driverName="a", parameters={"a": "b"}), dryRun="All").body

    assert made["metadata"]["finalizers"] == ["kubernetes.io/vac-protection"]


def test_certificate_request_records_who_asked_and_then_cannot_change(cluster, api):
    builder = x509.CertificateSigningRequestBuilder().subject_name(x509.Name([]))
    pem = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256()).public_bytes(
        serialization.Encoding.PEM
    )
    spec = {"request": base64.b64encode(pem).decode(), "signerName": "a.example/b", "usages": ["client auth"]}
    requests = api.resource("certificates.k8s.io/v1", "certificatesigningrequests", "CertificateSigningRequest")
    requests, name = requests.but(namespace=""), cluster.namespace

    stored = requests.create(name, spec=spec | {"username": "forged"})["spec"]

    assert stored["username"] != "forged"
    assert "system:authenticated" in stored["groups"]
    assert requests.patch({"spec": {"usages": ["server auth"]}}, name)["spec"] == stored
    requests.delete(name)


def test_runtime_class_adds_to_a_pod_but_overrules_nothing(cluster, objects, refusal):
    toleration = {"key": "a", "operator": "Exists"}
    scheduling = {"nodeSelector": {"a": "b"}, "tolerations": [toleration]}
    objects.create("RuntimeClass", {"overhead.podFixed.cpu": "1", "scheduling": scheduling})
    chosen = {"spec.runtimeClassName": cluster.namespace}

    spec = objects.create("Pod", chosen)["spec"]

    assert (spec["overhead"], spec["nodeSelector"], spec["tolerations"][-1]) == ({"cpu": "1"}, {"a": "b"}, toleration)
    assert "Overhead doesn't match" in refusal(objects.create, "Pod", chosen | {"spec.overhead.cpu": "2"}).message
    assert "conflict" in refusal(objects.create, "Pod", chosen | {"spec.nodeSelector.a": "c"}).message
