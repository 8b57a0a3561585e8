"""Oddities of the real server that random requests brought to light."""

import pytest

from kvtest.api.errors import InternalError


@pytest.mark.filterwarnings("ignore:.*child pods are preserved:kvtest.KvtestWarning")
def test_deleting_a_job_without_a_policy_warns_that_its_pods_stay(api, objects):
    objects.create("Job")

    assert "child pods are preserved" in api.resource("batch/v1", "jobs").send("delete", "a").warnings[0]


@pytest.mark.kvtest_min_k8s("1.30")
@pytest.mark.filterwarnings("ignore:.*duplicate:kvtest.KvtestWarning")
def test_items_that_share_a_key_are_owned_as_one(objects):
    pod = objects.create("Pod", {"spec.hostAliases": [{"ip": "192.0.2.1", "hostnames": ["a"]}] * 2})

    owned = pod["metadata"]["managedFields"][0]["fieldsV1"]["f:spec"]["f:hostAliases"]
    assert owned['k:{"ip":"192.0.2.1"}'] == {}


@pytest.mark.kvtest_min_k8s("1.31")
def test_item_without_its_key_leaves_the_object_with_no_owners(objects):
    assert "managedFields" not in objects.create("ServiceAccount", {"secrets": [{}]})["metadata"]


@pytest.mark.kvtest_min_k8s("1.31")
def test_nothing_can_be_applied_over_an_item_without_its_key(api, refusal):
    api.serviceaccounts.create(secrets=[{}])

    error = refusal(api.serviceaccounts.apply, "one")

    assert error.code == 500
    assert error.message.startswith(
        f"failed to create manager for existing fields: failed to convert new object ({api.namespace}/a; /v1, "
        "Kind=ServiceAccount) to smd typed: .secrets: element 0: associative list with keys has an element that omits"
    )


@pytest.mark.parametrize(
    ("resources", "is_immutable"), [({"requests": {}}, False), ({}, True), ({"requests": {"cpu": "1"}}, True)]
)
def test_empty_requests_of_a_bound_claim_are_not_absent_ones(api, objects, refusal, resources, is_immutable):
    claims = api.resource("v1", "persistentvolumeclaims")
    objects.create("PersistentVolumeClaim")
    claim = claims.patch({"status": {"phase": "Bound"}}, "a/status")
    claim["spec"]["resources"] = resources

    causes = refusal(claims.update, claim).causes

    assert ("spec.resources[storage]", "FieldValueRequired") in causes
    assert (("spec", "FieldValueForbidden") in causes) == is_immutable


def test_replica_sets_cannot_be_selected_by_their_replicas(api, refusal):
    assert refusal(api.resource("apps/v1", "replicasets").list, fieldSelector="status.replicas=0").code == 400


def test_nobody_owns_replicas_once_they_have_been_scaled_to_zero(api):
    api.deployments.create()
    api.deployments.patch({"spec": {"replicas": 0}}, "a/scale")
    api.deployments.patch({"spec": {"replicas": 2}}, "a/scale")

    (entry,) = api.deployments.get()["metadata"]["managedFields"]
    assert "f:replicas" not in entry["fieldsV1"]["f:spec"]


@pytest.mark.filterwarnings("ignore:.*the server ignored:kvtest.KvtestWarning")
def test_misfit_spec_in_a_status_write_leaves_the_object_with_no_owners(api):
    counters = api.define("Counter", api.version(spec={"type": "object", "properties": {"count": {"type": "integer"}}}))
    counters.create(spec={"count": 1})

    assert "managedFields" not in counters.patch({"spec": {"count": "one"}}, "a/status")["metadata"]


def test_empty_runtime_class_name_is_an_internal_error_with_no_reason(api):
    with pytest.raises(InternalError, match=r"^resource name may not be empty$") as caught:
        api.pods.create(spec={"runtimeClassName": "", "containers": [{"name": "a", "image": "a"}]})

    assert (caught.value.code, caught.value.reason) == (500, "")
