"""A CRD whose v1 calls a field `size`, and whose v2 calls it `replicas`."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import kvtest

CRD = "pools.example.com"
FIELDS = {"example.com/v1": "size", "example.com/v2": "replicas"}


class Pools:
    def __init__(self, api, hooks):
        self.tamper = lambda obj: obj
        self.result = {"status": "Success"}
        self._api = api
        webhook = {"conversionReviewVersions": ["v1"], "clientConfig": hooks.client_config("convert", self._convert)}
        spec = {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"plural": "pools", "kind": "Pool"},
            "versions": self.versions(storage="v1"),
            "conversion": {"strategy": "Webhook", "webhook": webhook},
        }
        api.crds.create(CRD, spec=spec)
        self.v1, self.v2 = (api.resource(version, "pools", "Pool") for version in FIELDS)
        api.wait_until(lambda: api.serves(self.v2))

    def versions(self, storage):
        def version(name, field):
            spec = {"type": "object", "properties": {field: {"type": "integer"}, "note": {"type": "string"}}}
            selectable = [{"jsonPath": f".spec.{field}"}]
            return self._api.version(name, spec, storage=name == storage, selectableFields=selectable)

        return [version("v1", "size"), version("v2", "replicas")]

    def _convert(self, request):
        wanted, converted = request["desiredAPIVersion"], []
        for obj in request["objects"]:
            renamed = {FIELDS[obj["apiVersion"]]: FIELDS[wanted]}
            spec = {renamed.get(key, key): value for key, value in obj.get("spec", {}).items()}
            converted.append(self.tamper(obj | {"apiVersion": wanted, "spec": spec}))
        return {"result": self.result, "convertedObjects": converted}


@pytest.fixture
def pools(api, hooks):
    return Pools(api, hooks)


def with_metadata(**members):
    return lambda obj: obj | {"metadata": obj["metadata"] | members}


def test_every_verb_works_in_either_version(pools):
    created = pools.v2.create(spec={"replicas": 1})
    assert (created["spec"], pools.v1.get()["spec"]) == ({"replicas": 1}, {"size": 1})

    assert pools.v2.update(created) == created
    pools.v2.patch({"spec": {"replicas": 2}})
    pools.v2.patch({"status": {"ready": True}}, "a/status")

    [listed] = pools.v2.list()["items"]
    assert (listed["spec"], listed["status"], listed["metadata"]["generation"]) == ({"replicas": 2}, {"ready": True}, 2)
    pools.v2.delete()
    assert pools.v1.names() == []


def test_the_storage_version_needs_no_converter(pools, hooks):
    pools.v1.create(spec={"size": 1})
    pools.v1.patch({"spec": {"size": 2}})

    assert (pools.v1.names(), hooks.called) == (["a"], [])


def test_selectors_are_about_the_converted_object(cluster, pools):
    pools.v1.create("a", spec={"size": 1})
    pools.v1.create("b", spec={"size": 2})
    pools.tamper = with_metadata(labels={"converted": "yes"})

    assert pools.v2.names(labelSelector="converted") == ["a", "b"]
    if cluster.k8s >= "1.31":
        assert pools.v2.names(fieldSelector="spec.replicas=2") == ["b"]


def test_a_watch_sees_each_change_converted(cluster, pools):
    from kubernetes import client, watch

    since = pools.v1.create(spec={"size": 1})["metadata"]["resourceVersion"]
    pools.v1.patch({"spec": {"size": 2}})
    objects = client.CustomObjectsApi(cluster.api_client).list_namespaced_custom_object
    events = watch.Watch().stream(objects, "example.com", "v2", cluster.namespace, "pools", resource_version=since)

    seen = [next(events)]
    pools.v1.create("b", spec={"size": 3})
    pools.v1.delete()
    seen += [next(events), next(events)]
    events.close()

    expected = [("MODIFIED", 2), ("ADDED", 3), ("DELETED", 2)]
    assert [(event["type"], event["object"]["spec"]["replicas"]) for event in seen] == expected


def test_an_apply_knows_a_field_by_either_name(pools, refusal):
    pools.v1.apply("old", spec={"size": 1, "note": "a"})

    conflict = refusal(pools.v2.apply, "new", spec={"replicas": 2})
    assert conflict.message == 'Apply failed with 1 conflict: conflict with "old": .spec.size'
    pools.v2.apply("new", spec={"replicas": 1})
    assert pools.v2.apply("old", spec={"note": "a"})["spec"] == {"replicas": 1, "note": "a"}
    assert pools.v1.apply("new", spec={"note": "a"})["spec"] == {"note": "a"}


def test_an_update_takes_a_field_from_its_owner_in_another_version(pools):
    pools.v1.apply("old", spec={"size": 1, "note": "a"})

    applied, _ = pools.v2.patch({"spec": {"replicas": 2}})["metadata"]["managedFields"]

    assert applied["fieldsV1"] == {"f:spec": {"f:note": {}}}


def test_an_object_stays_in_the_old_storage_version_until_it_is_written(api, pools, hooks):
    before = pools.v1.create(spec={"size": 1})
    api.crds.patch({"spec": {"versions": pools.versions(storage="v2")}}, CRD)

    assert (pools.v1.get(), hooks.take_called()) == (before, [])
    assert (pools.v2.get()["spec"], hooks.take_called()) == ({"replicas": 1}, ["convert"])
    rewritten = pools.v1.update(before)
    hooks.take_called()

    assert rewritten["metadata"]["resourceVersion"] != before["metadata"]["resourceVersion"]
    assert (pools.v2.get()["spec"], hooks.take_called()) == ({"replicas": 1}, [])


def test_an_admission_webhook_gets_its_own_version(pools, hooks):
    hooks.mutating(hooks.add("/spec/replicas", 7), on="pools", rule={"apiVersions": ["v2"]})

    assert pools.v1.create(spec={"size": 1})["spec"] == {"size": 7}


def test_of_the_metadata_only_labels_and_annotations_may_change(pools):
    pools.v1.create(spec={"size": 1})
    edit = with_metadata(labels={"a": "b"}, annotations={"c": "d"}, finalizers=["example.com/a"])
    pools.tamper = lambda obj: edit(obj) | {"junk": 1}

    read = pools.v2.get()

    assert (read["metadata"]["labels"], read["metadata"]["annotations"]) == ({"a": "b"}, {"c": "d"})
    assert "finalizers" not in read["metadata"]
    assert "junk" not in read


def test_a_converter_that_breaks_the_rules_fails_the_read(pools, refusal):
    pools.v1.create(spec={"size": 1})
    cases = [
        (with_metadata(name="b"), "invalid object: must have the same name: a != b"),
        (with_metadata(uid="b"), "invalid object: must have the same UID: "),
        (with_metadata(labels={"a": "b c"}), 'invalid metadata: metadata.labels: Invalid value: "b c"'),
        (with_metadata(labels={"a": 1}), "invalid metadata: metadata.labels[a] must be a string, but is int64"),
        (lambda obj: obj | {"kind": "Lake"}, "invalid object at index 0: invalid kind (expected Pool, received Lake)"),
        (lambda obj: obj | {"apiVersion": "example.com/v1"}, "invalid object at index 0: invalid groupVersion"),
    ]

    for pools.tamper, why in cases:
        error = refusal(pools.v2.get)
        assert error.code == 500
        assert error.message.startswith(f"conversion webhook for example.com/v1, Kind=Pool returned {why}")


def test_a_failed_conversion_changes_nothing(pools, refusal):
    before = pools.v1.create(spec={"size": 1})
    pools.result = {"status": "Failure", "message": "no"}

    assert refusal(pools.v2.list).message.endswith("conversion webhook for example.com/v1, Kind=Pool failed: no")
    assert (
        refusal(pools.v2.create, "b", spec={}).message == "conversion webhook for example.com/v2, Kind=Pool failed: no"
    )
    assert refusal(pools.v2.patch, {"spec": {"replicas": 2}}).code == 500
    assert refusal(pools.v2.delete).code == 500
    assert pools.v1.list()["items"] == [before]


def test_while_a_watcher_waits_for_the_converter_others_are_served_and_nothing_overtakes_it(cluster, api, pools):
    cluster.need("fake-server")
    server, events, bookmarks = cluster.backend.fake_server, [], []
    reached, released = threading.Event(), threading.Event()
    server.watch(pools.v2.request("watch"), events.append)
    pools.tamper = lambda obj: reached.set() or (released.wait(20) and obj)

    with ThreadPoolExecutor() as pool:
        pool.submit(pools.v1.create, spec={"size": 1})
        assert reached.wait(20)
        pools.v1.patch({"spec": {"size": 2}})
        server.report_progress(bookmarks.append)
        assert (events, bookmarks) == ([], [])
        released.set()

    assert [event.object["spec"] for event in events] == [{"replicas": 1}, {"replicas": 2}]


def test_a_watch_ends_if_the_converter_is_unreachable(cluster, pools):
    cluster.faults.unreachable(CRD)
    events = []
    cluster.backend.fake_server.watch(pools.v2.request("watch"), events.append)

    pools.v1.create("a", spec={"size": 1})
    pools.v1.create("b", spec={"size": 1})

    assert [event.type for event in events] == ["ERROR"]


def test_nothing_is_converted_under_the_lock(cluster, pools):
    cluster.need("fake-server")
    cluster.backend.fake_server.observers.append(lambda commit: pools.v2.get())

    with pytest.raises(kvtest.NotSupported, match="while a write is being stored"):
        pools.v1.create(spec={"size": 1})


def test_a_deleted_namespace_loses_its_converted_objects(cluster, api, pools, hooks):
    cluster.need("fake-server")
    service = {"url": None, "service": {"namespace": "system", "name": "hooks", "path": "/convert"}}
    api.crds.patch({"spec": {"conversion": {"webhook": {"clientConfig": service}}}}, CRD)
    cluster.route_service("system/hooks", hooks.port)
    cluster.start("kubernetes")
    namespace = api.namespaces.create("doomed")
    pools.v1.but(namespace="doomed").create(spec={"size": 1})

    api.namespaces.delete("doomed")

    cluster.wait_for(namespace, "gone")
    assert pools.v1.but(namespace="").names() == []


def test_the_control_plane_does_without_a_converter_that_has_no_route(cluster, api, pools):
    cluster.need("fake-server")
    service = {"url": None, "service": {"namespace": "system", "name": "hooks"}}
    api.crds.patch({"spec": {"conversion": {"webhook": {"clientConfig": service}}}}, CRD)
    cluster.start("kubernetes")
    namespace = api.namespaces.create("doomed")
    quotas = api.resource("v1", "resourcequotas", "ResourceQuota").but(namespace="doomed")
    assert pools.v2.names() == []  # there is nothing to convert

    pools.v1.but(namespace="doomed").create(spec={"size": 1})
    quotas.create(spec={"hard": {f"count/{CRD}": "2"}})
    cluster.settle()
    assert quotas.get()["status"]["used"] == {f"count/{CRD}": "1"}

    api.namespaces.delete("doomed")
    cluster.wait_for(namespace, "gone")
    assert pools.v1.but(namespace="").names() == []
