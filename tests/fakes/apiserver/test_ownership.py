import json

import pytest

TEXT = {"type": "string"}
TYPED = {
    "type": "object",
    "properties": {
        "text": TEXT,
        "tags": {"type": "array", "items": TEXT, "x-kubernetes-list-type": "set"},
        "whole": {"type": "object", "additionalProperties": TEXT, "x-kubernetes-map-type": "atomic"},
    },
}


def owners(obj):
    entries = obj["metadata"].get("managedFields", ())
    return {(entry["manager"], entry["operation"]): entry["fieldsV1"] for entry in entries}


def test_every_write_records_what_it_changed(api):
    api.configmaps.send("create", body=api.configmaps.new(data={"a": "1", "b": "1"}), fieldManager="alice")

    patched = api.configmaps.patch({"data": {"b": "2"}}, fieldManager="bob")

    assert owners(patched) == {
        ("alice", "Update"): {"f:data": {".": {}, "f:a": {}}},
        ("bob", "Update"): {"f:data": {"f:b": {}}},
    }


def test_apply_removes_what_its_manager_no_longer_mentions(api):
    api.configmaps.apply("alice", data={"a": "1", "b": "1"})
    api.configmaps.apply("bob", data={"b": "1", "c": "1"})

    applied = api.configmaps.apply("alice")

    assert applied["data"] == {"b": "1", "c": "1"}
    assert list(owners(applied)) == [("bob", "Apply")]


def test_repeated_apply_changes_nothing(api):
    assert api.deployments.apply("alice") == api.deployments.apply("alice")


def test_apply_conflicts_until_forced(api, refusal):
    api.configmaps.apply("alice", data={"a": "1", "b": "1"})

    error = refusal(api.configmaps.apply, "bob", data={"a": "2"})
    forced = api.configmaps.apply("bob", force=True, data={"a": "2"})

    assert (error.code, error.message) == (409, 'Apply failed with 1 conflict: conflict with "alice": .data.a')
    assert owners(forced) == {("alice", "Apply"): {"f:data": {"f:b": {}}}, ("bob", "Apply"): {"f:data": {"f:a": {}}}}


def test_conflict_names_a_list_item_by_its_key(api, refusal):
    api.pods.apply("alice")

    error = refusal(api.pods.apply, "bob", spec={"containers": [{"name": "main", "image": "app:2"}]})

    assert error.causes == [('.spec.containers[name="main"].image', "FieldManagerConflict")]


def test_released_field_returns_to_its_default(api):
    api.deployments.apply("alice", spec=api.deployments.new()["spec"] | {"replicas": 3})

    assert api.deployments.apply("alice")["spec"]["replicas"] == 1


def test_schema_decides_what_merges(api, refusal):
    typed = api.define("Typed", api.version(spec=TYPED))
    typed.apply("alice", spec={"tags": ["a"], "whole": {"a": "1"}})

    assert typed.apply("bob", spec={"tags": ["b"]})["spec"]["tags"] == ["a", "b"]
    assert refusal(typed.apply, "bob", spec={"whole": {"b": "1"}}).causes == [(".spec.whole", "FieldManagerConflict")]
    assert refusal(typed.apply, "bob", spec={"text": None}).causes == [("spec.text", "FieldValueTypeInvalid")]


def test_apply_refuses_undeclared_fields(api, refusal):
    assert refusal(api.configmaps.apply, "alice", nope=1).message.endswith(".nope: field not declared in schema")


def test_apply_needs_a_manager(api, refusal):
    error = refusal(api.configmaps.patch, api.configmaps.new(), patch_type="apply")

    assert error.causes == [("fieldManager", "FieldValueRequired")]


@pytest.mark.filterwarnings("ignore:.*the server ignored:kvtest.KvtestWarning")
def test_status_is_owned_only_through_its_subresource(api):
    api.deployments.apply("alice", status={"replicas": 1})

    applied = api.deployments.apply("bob", "a/status", status={"replicas": 2})

    assert list(owners(applied)["alice", "Apply"]) == ["f:spec"]
    assert owners(applied)["bob", "Apply"] == {"f:status": {"f:replicas": {}}}


def test_cleared_entries_stay_cleared_until_an_apply(api, refusal):
    api.configmaps.create(data={"a": "1"})
    api.configmaps.patch({"metadata": {"managedFields": [{}]}})

    assert owners(api.configmaps.patch({"data": {"a": "2"}})) == {}
    assert '"before-first-apply"' in refusal(api.configmaps.apply, "alice", data={"a": "3"}).message


def test_oldest_updaters_are_folded_together(api):
    api.configmaps.send("create", body=api.configmaps.new(data={"k0": "v"}), fieldManager="m00")
    for number in range(1, 12):
        patched = api.configmaps.patch({"data": {f"k{number}": "v"}}, fieldManager=f"m{number:02}")

    assert len(owners(patched)) == 10
    assert set(owners(patched)["ancient-changes", "Update"]["f:data"]) == {".", "f:k0", "f:k1", "f:k2"}


def test_kubectl_takes_over_from_client_side_apply_without_force(api, refusal):
    last_applied = json.dumps(api.configmaps.new(data={"a": "1"}))
    annotations = {"kubectl.kubernetes.io/last-applied-configuration": last_applied}
    api.configmaps.create(metadata={"annotations": annotations}, data={"a": "1", "b": "1"})

    assert refusal(api.configmaps.apply, "kubectl", data={"a": "2", "b": "2"}).causes[0][0] == ".data.b"
    assert api.configmaps.apply("kubectl", data={"a": "2"})["data"] == {"a": "2", "b": "1"}


def test_raw_data_is_owned_as_a_whole(api):
    revisions = api.resource("apps/v1", "controllerrevisions", "ControllerRevision")

    created = revisions.create("a", revision=1, data={"spec": {"size": 1}})
    applied = revisions.apply("alice", "b", revision=1, data={"spec": {"size": 1}})

    for obj in (created, applied):
        assert obj["metadata"]["managedFields"][0]["fieldsV1"] == {"f:data": {}, "f:revision": {}}
