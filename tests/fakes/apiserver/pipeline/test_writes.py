import re

import pytest

from kvtest.api.errors import NoSuchKind, NotFound

LONG_AGO = "2020-01-01T00:00:00Z"
OWNER = {"apiVersion": "v1", "kind": "Pod", "name": "p", "uid": "1", "controller": True}


@pytest.mark.filterwarnings("ignore:.*the server ignored:kvtest.KvtestWarning")
def test_create_overrides_what_the_server_owns(api):
    sent = {"uid": "mine", "creationTimestamp": LONG_AGO, "deletionTimestamp": LONG_AGO, "generation": 7}

    created = api.deployments.create(metadata=sent, status={"replicas": 3})

    assert created["metadata"]["uid"] != "mine"
    assert created["metadata"]["creationTimestamp"] != LONG_AGO
    assert "deletionTimestamp" not in created["metadata"]
    assert (created["metadata"]["generation"], created["status"]) == (1, {})


def test_second_create_of_a_name_is_refused(api, refusal):
    api.deployments.create()

    error = refusal(api.deployments.create)

    assert (error.reason, error.message) == ("AlreadyExists", 'deployments.apps "a" already exists')
    assert error.details == {"name": "a", "group": "apps", "kind": "deployments"}


def test_generated_name_fits_a_label(api):
    created = api.configmaps.create("", {"generateName": "x" * 70})

    assert re.fullmatch("x{58}[a-z0-9]{5}", created["metadata"]["name"])


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({"name": ""}, ("metadata.name", "FieldValueRequired")),
        ({"name": "A_b"}, ("metadata.name", "FieldValueInvalid")),
        ({"labels": {"a b": "c"}}, ("metadata.labels", "FieldValueInvalid")),
        ({"labels": {"a": "x" * 64}}, ("metadata.labels", "FieldValueInvalid")),
        ({"annotations": {"a": "x" * 262144}}, ("metadata.annotations", "FieldValueTooLong")),
        ({"finalizers": ["plain"]}, ("metadata.finalizers[0]", "FieldValueInvalid")),
        ({"finalizers": ["orphan", "foregroundDeletion"]}, ("metadata.finalizers", "FieldValueInvalid")),
        ({"ownerReferences": [OWNER | {"uid": ""}]}, ("metadata.ownerReferences.uid", "FieldValueInvalid")),
        ({"ownerReferences": [OWNER, OWNER | {"name": "q"}]}, ("metadata.ownerReferences", "FieldValueInvalid")),
    ],
)
def test_bad_metadata_is_refused(api, refusal, metadata, cause):
    assert refusal(api.configmaps.create, metadata=metadata).causes == [cause]


@pytest.mark.filterwarnings("ignore:.*duplicate entries:kvtest.KvtestWarning")
def test_repeated_owner_is_dropped_with_a_warning(api):
    response = api.configmaps.send("create", body=api.configmaps.new(metadata={"ownerReferences": [OWNER, OWNER]}))

    assert response.body["metadata"]["ownerReferences"] == [OWNER]
    assert "duplicate UID(s) observed: 1" in response.warnings[0]


@pytest.mark.parametrize("change", [{"kind": "Secret"}, {"apiVersion": "v2"}, {"metadata": {"namespace": "other"}}])
def test_body_must_agree_with_the_path(api, refusal, change):
    assert refusal(api.configmaps.send, "create", body=api.configmaps.new() | change).reason == "BadRequest"


def test_create_needs_its_namespace(api):
    with pytest.raises(NotFound, match='namespaces "nowhere" not found'):
        api.configmaps.but(namespace="nowhere").create()


def test_unserved_kind_is_not_a_missing_object(api):
    with pytest.raises(NoSuchKind):
        api.resource("nothing.kvtest.example/v1", "things").list()


@pytest.mark.filterwarnings("ignore:.*unknown field:kvtest.KvtestWarning")
def test_unknown_fields_warn_unless_told_otherwise(api, refusal):
    def create(name, **params):
        return api.configmaps.send("create", body=api.configmaps.new(name, nope=1), **params)

    assert create("a").warnings == ('unknown field "nope"',)
    assert create("b", fieldValidation="Ignore").warnings == ()
    assert refusal(create, "c", fieldValidation="Strict").message.endswith(
        'strict decoding error: unknown field "nope"'
    )


def test_dry_run_answers_but_stores_nothing(api):
    kept = api.configmaps.create(data={"k": "old"})

    created = api.configmaps.send("create", body=api.configmaps.new("b"), dryRun="All")
    patched = api.configmaps.patch({"data": {"k": "new"}}, dryRun="All")
    api.configmaps.delete(dryRun=["All"])

    assert (created.code, patched["data"]) == (201, {"k": "new"})
    assert api.configmaps.get() == kept
    assert "b" not in api.configmaps.names()


def test_dry_run_create_keeps_a_version_that_was_sent(api):
    reply = api.configmaps.send("create", body=api.configmaps.new(metadata={"resourceVersion": "5"}), dryRun="All")

    assert reply.body["metadata"]["resourceVersion"] == "5"


def test_stale_update_conflicts(api, refusal):
    stale = api.configmaps.create()
    api.configmaps.patch({"data": {"k": "v"}})

    error = refusal(api.configmaps.update, stale)

    assert error.reason == "Conflict"
    assert error.message.startswith('Operation cannot be fulfilled on configmaps "a": the object has been modified')


def test_update_of_a_recreated_object_conflicts_on_its_uid(api, refusal):
    old = api.configmaps.create()
    api.configmaps.delete()
    api.configmaps.create()
    del old["metadata"]["resourceVersion"]

    assert "Precondition failed: UID in precondition" in refusal(api.configmaps.update, old).message


def test_only_some_kinds_may_be_updated_blindly(api, refusal):
    api.configmaps.create()
    api.leases.create()

    assert api.configmaps.update(api.configmaps.new(data={"k": "v"}))["data"] == {"k": "v"}
    assert refusal(api.leases.update, api.leases.new()).causes == [("metadata.resourceVersion", "FieldValueInvalid")]


def test_only_some_kinds_are_created_by_an_update(api, refusal):
    assert api.leases.send("update", "a", api.leases.new()).code == 201
    assert refusal(api.configmaps.update, api.configmaps.new()).reason == "NotFound"


@pytest.mark.filterwarnings("ignore:.*the server ignored:kvtest.KvtestWarning")
def test_write_that_changes_nothing_keeps_the_version(api):
    created = api.deployments.create()

    assert api.deployments.update(created) == created
    assert api.deployments.patch({"status": {"replicas": 3}}) == created


def test_true_is_a_change_from_one(api):
    widgets = api.define("Widget")
    widgets.create(spec={"n": 1})

    patched = widgets.patch({"spec": {"n": True}})

    assert patched["spec"]["n"] is True
    assert patched["metadata"]["generation"] == 2


def test_generation_counts_changes_to_spec_only(api):
    widgets = api.define("Widget")
    widgets.create(spec={"n": 1})

    assert widgets.patch({"metadata": {"labels": {"a": "b"}, "generation": 9}})["metadata"]["generation"] == 1
    assert widgets.patch({"status": {"phase": "Up"}}, "a/status")["metadata"]["generation"] == 1
    assert widgets.patch({"spec": {"n": 2}})["metadata"]["generation"] == 2


@pytest.mark.filterwarnings("ignore:.*the server ignored:kvtest.KvtestWarning")
def test_status_write_ignores_the_rest_of_a_custom_resource(api):
    widgets = api.define("Widget")
    widgets.create(spec={"n": 1})

    patched = widgets.patch({"metadata": {"labels": {"a": "b"}}, "spec": {"n": 2}, "status": {"up": 1}}, "a/status")

    assert (patched["spec"], patched["status"]) == ({"n": 1}, {"up": 1})
    assert "labels" not in patched["metadata"]


def test_events_are_the_same_in_both_groups(api):
    about = {"kind": "Pod", "namespace": api.namespace, "name": "p"}
    created = api.events.create(involvedObject=about, message="hello", count=2)
    newer = api.resource("events.k8s.io/v1", "events")

    seen = newer.get()

    assert (seen["regarding"], seen["note"], seen["deprecatedCount"]) == (about, "hello", 2)
    assert seen["metadata"]["uid"] == created["metadata"]["uid"]
    assert newer.names(fieldSelector="regarding.name=p") == ["a"]
