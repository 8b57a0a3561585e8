import pytest

HELD = {"finalizers": ["kvtest.example/hold"]}
RELEASED = {"metadata": {"finalizers": None}}


def on_a_node(api):
    return api.pods.new()["spec"] | {"nodeName": "nowhere"}


def test_delete_answers_with_a_status_naming_the_uid(api, refusal):
    uid = api.configmaps.create()["metadata"]["uid"]

    assert api.configmaps.delete()["details"] == {"name": "a", "kind": "configmaps", "uid": uid}
    assert refusal(api.configmaps.delete).reason == "NotFound"


def test_finalizer_holds_an_object_until_it_is_removed(api, refusal):
    api.deployments.create(metadata=HELD)

    held = api.deployments.delete()["metadata"]

    assert (held["deletionGracePeriodSeconds"], held["generation"]) == (0, 2)
    assert refusal(api.deployments.create).message.startswith("object is being deleted")
    more = {"metadata": {"finalizers": [*HELD["finalizers"], "kvtest.example/more"]}}
    assert refusal(api.deployments.patch, more).causes == [("metadata.finalizers", "FieldValueForbidden")]
    assert "deletionTimestamp" in api.deployments.patch({"metadata": {"deletionTimestamp": None}})["metadata"]
    api.deployments.patch(RELEASED)
    assert api.deployments.names() == []


@pytest.mark.parametrize(("policy", "finalizer"), [("Orphan", "orphan"), ("Foreground", "foregroundDeletion")])
def test_propagation_policy_becomes_a_finalizer(api, policy, finalizer):
    api.configmaps.create()

    assert api.configmaps.delete(propagationPolicy=policy)["metadata"]["finalizers"] == [finalizer]


@pytest.mark.parametrize("precondition", [{"uid": "other"}, {"resourceVersion": "1"}])
def test_failed_precondition_keeps_the_object(api, refusal, precondition):
    created = api.configmaps.create()

    assert refusal(api.configmaps.delete, preconditions=precondition).reason == "Conflict"
    assert api.configmaps.get() == created


def test_unknown_policy_is_refused(api, refusal):
    api.configmaps.create()

    error = refusal(api.configmaps.delete, propagationPolicy="Sideways")

    assert error.causes == [("propagationPolicy", "FieldValueNotSupported")]


def test_delete_collection_goes_by_selector(api):
    api.leases.create("a", {"labels": {"doomed": "yes"}})
    api.leases.create("b")

    deleted = api.leases.send("deletecollection", labelSelector="doomed").body

    assert [obj["metadata"]["name"] for obj in deleted["items"]] == ["a"]
    assert api.leases.names() == ["b"]


def test_unbound_pod_goes_at_once(api):
    api.pods.create()

    assert api.pods.delete()["kind"] == "Pod"
    assert api.pods.names() == []


@pytest.mark.kvtest_needs("own-controllers")
def test_grace_period_can_only_shrink(api):
    api.pods.create(spec=on_a_node(api))

    periods = [api.pods.delete(gracePeriodSeconds=n)["metadata"]["deletionGracePeriodSeconds"] for n in (600, 700, 500)]

    assert periods == [600, 600, 500]
    api.pods.delete(gracePeriodSeconds=0)
    assert api.pods.names() == []


@pytest.mark.kvtest_needs("own-controllers")
def test_removing_a_finalizer_does_not_end_the_grace_period(api):
    api.pods.create(metadata=HELD, spec=on_a_node(api))
    api.pods.delete()

    api.pods.patch(RELEASED)

    assert api.pods.get()["metadata"]["deletionGracePeriodSeconds"] == 30


def test_terminating_namespace_takes_no_new_content(api, refusal):
    name = f"{api.namespace}-going"
    api.namespaces.create(name)
    inside = api.configmaps.but(namespace=name)
    inside.create(metadata=HELD)

    assert api.namespaces.delete(name)["status"]["phase"] == "Terminating"
    assert refusal(inside.create, "b").causes == [("metadata.namespace", "NamespaceTerminating")]
    assert "finalizers" not in inside.patch(RELEASED)["metadata"]


@pytest.mark.kvtest_needs("own-controllers")
def test_namespace_goes_when_finalized(api, refusal):
    name = f"{api.namespace}-final"
    api.namespaces.create(name)
    terminating = api.namespaces.delete(name)

    api.namespaces.update(terminating | {"spec": {"finalizers": []}}, f"{name}/finalize")

    assert refusal(api.namespaces.get, name).reason == "NotFound"


def test_default_namespace_cannot_be_deleted(api, refusal):
    assert refusal(api.namespaces.delete, "default", dryRun=["All"]).message.endswith("may not be deleted")
