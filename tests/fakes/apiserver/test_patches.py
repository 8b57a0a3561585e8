import pytest


def test_merge_patch_merges_maps_and_null_removes(api):
    api.configmaps.create(data={"a": "1", "b": "2"})

    assert api.configmaps.patch({"data": {"a": None, "c": "3"}})["data"] == {"b": "2", "c": "3"}


def test_patch_does_not_create(api, refusal):
    assert refusal(api.configmaps.patch, {"data": {"a": "1"}}).reason == "NotFound"


def test_patch_to_a_wrong_type_is_invalid(api, refusal):
    api.configmaps.create()

    assert refusal(api.configmaps.patch, {"data": {"a": 1}}).causes == [("patch", "FieldValueInvalid")]


def test_version_in_a_patch_is_a_lock(api, refusal):
    lock = {"resourceVersion": api.configmaps.create()["metadata"]["resourceVersion"]}
    api.configmaps.patch({"metadata": lock, "data": {"a": "1"}})

    assert refusal(api.configmaps.patch, {"metadata": lock, "data": {"a": "2"}}).reason == "Conflict"


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ({"op": "add", "path": "/metadata/finalizers/-", "value": "x.y/c"}, "abc"),
        ({"op": "add", "path": "/metadata/finalizers/0", "value": "x.y/c"}, "cab"),
        ({"op": "remove", "path": "/metadata/finalizers/-1"}, "a"),
        ({"op": "replace", "path": "/metadata/finalizers/1", "value": "x.y/c"}, "ac"),
        ({"op": "move", "from": "/metadata/finalizers/1", "path": "/metadata/finalizers/0"}, "ba"),
        ({"op": "test", "path": "/metadata/labels", "value": None}, "ab"),
    ],
)
def test_json_patch_operations(api, operation, expected):
    api.configmaps.create(metadata={"finalizers": ["x.y/a", "x.y/b"]}, data={"k": "v"})

    patched = api.configmaps.patch([operation], patch_type="json")

    assert patched["metadata"]["finalizers"] == [f"x.y/{letter}" for letter in expected]
    api.configmaps.patch({"metadata": {"finalizers": None}})


def test_json_patch_unescapes_keys(api):
    api.configmaps.create(metadata={"labels": {"a": "b"}})

    patched = api.configmaps.patch([{"op": "add", "path": "/metadata/labels/x.y~1z", "value": "c"}], patch_type="json")

    assert patched["metadata"]["labels"] == {"a": "b", "x.y/z": "c"}


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "test", "path": "/data/k", "value": "other"},
        {"op": "test", "path": "/metadata/labels/a", "value": None},
        {"op": "add", "path": "/metadata/labels/a", "value": "b"},
        {"op": "remove", "path": "/data/missing"},
        {"op": "invent", "path": "/data"},
    ],
)
def test_json_patch_applies_wholly_or_not_at_all(api, refusal, operation):
    created = api.configmaps.create(data={"k": "v"})

    error = refusal(
        api.configmaps.patch, [{"op": "add", "path": "/data/j", "value": "w"}, operation], patch_type="json"
    )

    assert error.code == 422
    assert api.configmaps.get() == created


def test_json_patch_cannot_grow_without_bound_by_copying(api, refusal):
    api.configmaps.create(data={"k": "x" * 1000})
    doubling = [{"op": "copy", "from": "/data", "path": f"/data/k{n}"} for n in range(40)]

    assert refusal(api.configmaps.patch, doubling, patch_type="json").code == 422


def containers(names):
    return [{"name": name, "image": "app:1"} for name in names]


def order(names):
    return [{"name": name} for name in names]


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        ({"containers": containers("z")}, "zabc"),
        ({"containers": containers("bz")}, "abzc"),
        ({"containers": containers("ca")}, "bca"),
        ({"containers": [{"name": "b", "$patch": "delete"}]}, "ac"),
        ({"containers": [{"$patch": "replace"}, *containers("z")]}, "z"),
        ({"$setElementOrder/containers": order("cba")}, "cba"),
        ({"$setElementOrder/containers": order("bza"), "containers": containers("z")}, "bzac"),
        (
            {
                "$setElementOrder/containers": order("az"),
                "containers": [*containers("z"), {"name": "b", "$patch": "delete"}],
            },
            "acz",
        ),
    ],
)
def test_strategic_patch_merges_and_orders_lists_by_key(api, patch, expected):
    spec = api.deployments.new()["spec"]
    api.deployments.create(spec={**spec, "template": {**spec["template"], "spec": {"containers": containers("abc")}}})

    patched = api.deployments.patch({"spec": {"template": {"spec": patch}}}, patch_type="strategic")

    assert "".join(each["name"] for each in patched["spec"]["template"]["spec"]["containers"]) == expected


def test_strategic_patch_can_retain_only_some_keys(api):
    api.deployments.create()

    strategy = {"type": "Recreate", "$retainKeys": ["type"]}
    patched = api.deployments.patch({"spec": {"strategy": strategy}}, patch_type="strategic")

    assert patched["spec"]["strategy"] == {"type": "Recreate"}


def test_strategic_patch_treats_finalizers_as_a_set(api):
    api.configmaps.create(metadata={"finalizers": ["x.y/a"]})

    added = api.configmaps.patch({"metadata": {"finalizers": ["x.y/b"]}}, patch_type="strategic")
    removal = {"$deleteFromPrimitiveList/finalizers": ["x.y/a", "x.y/b"]}
    emptied = api.configmaps.patch({"metadata": removal}, patch_type="strategic")

    assert added["metadata"]["finalizers"] == ["x.y/b", "x.y/a"]
    assert "finalizers" not in emptied["metadata"]


def test_custom_resources_take_no_strategic_patch(api, refusal):
    widgets = api.define("Widget")
    widgets.create()

    assert refusal(widgets.patch, {}, patch_type="strategic").code == 415


@pytest.mark.kvtest_min_k8s("1.34")
@pytest.mark.parametrize("key", ["op", "path", "from"])
def test_mistyped_json_patch_operation_is_a_bad_request(api, refusal, key):
    api.configmaps.create()

    error = refusal(api.configmaps.patch, [{"op": "copy", "from": "/kind", "path": "/kind", key: 1}], "a", "json")

    assert (error.code, error.message.endswith(f"jsonPatchOp.{key} of type string")) == (400, True)
