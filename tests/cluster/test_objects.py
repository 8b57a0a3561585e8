import io
import json
import pickle

import pytest

from kvtest import UsageError
from kvtest.api.core import ConfigMap, Pod
from kvtest.runtime import Conflict, NoSuchKind, NotFound

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"a": "1"}}


def test_an_object_without_a_namespace_lands_in_the_tests_own(cluster):
    created = cluster.create(SETTINGS)
    assert created.namespace == cluster.namespace
    assert (
        cluster.get(SETTINGS) == cluster.get("ConfigMap", "settings") == cluster.get(ConfigMap, "settings") == created
    )
    assert "namespace" not in SETTINGS["metadata"]


def test_what_comes_back_is_a_copy_to_edit(cluster):
    settings = cluster.create(SETTINGS)
    settings.data["a"] = "2"
    assert cluster.get(settings).data == {"a": "1"}
    assert cluster.update(settings).data == {"a": "2"}
    with pytest.raises(Conflict):
        cluster.update(settings)


@pytest.mark.parametrize(
    "read",
    [lambda obj: obj.raw, lambda obj: obj.copy().raw, lambda obj: pickle.loads(pickle.dumps(obj)).raw],
    ids=["raw", "copy", "pickle"],
)
def test_a_reply_that_is_first_read_later_is_still_its_own_copy(cluster, read):
    created = cluster.create(SETTINGS)
    fetched = cluster.get(created)
    cluster.patch(created, {"data": {"a": "2"}})
    raw = read(created)
    assert type(raw) is type(raw["data"]) is dict
    assert raw["data"].pop("a") == "1"
    assert fetched.data == {"a": "1"}


def test_official_models_need_not_carry_their_kind(cluster):
    from kubernetes.client import V1Lease, V1LeaseSpec, V1ObjectMeta

    lease = cluster.create(V1Lease(metadata=V1ObjectMeta(name="leader"), spec=V1LeaseSpec(holder_identity="me")))
    assert (lease.api_version, lease.spec.holder_identity) == ("coordination.k8s.io/v1", "me")


def test_models_serve_as_kinds_as_patches_and_inside_dicts(cluster):
    from kubernetes.client import V1ConfigMap, V1ObjectMeta

    settings = cluster.create(SETTINGS | {"metadata": V1ObjectMeta(name="settings")})
    cluster.apply(SETTINGS | {"metadata": V1ObjectMeta(name="other")})
    cluster.patch(settings, V1ConfigMap(data={"b": "2"}))

    assert cluster.get(V1ConfigMap, "settings").data == {"a": "1", "b": "2"}
    assert {"settings", "other"} <= {found.name for found in cluster.list(V1ConfigMap)}


def test_an_open_file_can_be_applied(cluster):
    assert cluster.apply(io.StringIO(json.dumps(SETTINGS)))[0].data == {"a": "1"}


def test_what_is_no_kind_or_no_patch_is_refused(cluster):
    settings = cluster.create(SETTINGS)
    with pytest.raises(UsageError, match="expected a kind"):
        cluster.list(settings)
    with pytest.raises(UsageError, match="a patch is a dict"):
        cluster.patch(settings, '{"data": null}')


@pytest.mark.kvtest_needs("fake-server")
def test_a_kind_that_is_not_served_names_the_bundle_that_brings_it(cluster, make):
    with pytest.raises(NoSuchKind, match=r"'VirtualMachineInstance' in kubevirt.io/v1. Call cluster.start\('kubevirt'"):
        cluster.create(make.vmi())
    with pytest.raises(NoSuchKind, match=r"cluster.start\('vm-import'\)"):
        cluster.list("vmimporttasks")
    with pytest.raises(NoSuchKind, match="Did you mean 'Secret'"):
        cluster.list("Secert")


@pytest.mark.parametrize("labels", ["is=b", {"is": "b"}])
def test_list_selects_by_label(cluster, labels):
    for name in "ab":
        cluster.create(ConfigMap(metadata={"name": name, "labels": {"is": name}}))
    assert [found.name for found in cluster.list("cm", labels=labels)] == ["b"]


def test_deleting_what_has_gone_is_an_error(cluster):
    cluster.delete(cluster.create(SETTINGS))
    with pytest.raises(NotFound):
        cluster.delete("ConfigMap", "settings", namespace=cluster.namespace)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"metadata": {}}, "no apiVersion and no kind"),
        ("pod.yaml", "expected an object"),
        (SETTINGS | {"metadata": "x"}, "must be a mapping"),
    ],
)
def test_what_is_no_object_is_refused_with_the_cause(cluster, given, cause):
    with pytest.raises(UsageError, match=cause):
        cluster.create(given)


def test_a_misspelt_method_names_the_nearest(cluster):
    with pytest.raises(AttributeError, match="Did you mean 'wait_for'"):
        _ = cluster.waitfor


def test_seeding_stores_status_and_deletion_and_translates_uids(cluster):
    owner = ConfigMap(metadata={"name": "owner", "uid": "owner-uid", "annotations": {"child": "child-uid"}})
    child = Pod(
        metadata={"name": "child", "uid": "child-uid", "deletionTimestamp": "2025-01-01T00:00:00Z"},
        spec={"nodeName": "a", "containers": [{"name": "main", "image": "app"}]},
        status={"phase": "Failed", "message": "owner-uid"},
    )
    child.metadata.owner_references = [owner.as_owner()]

    child, owner = cluster.seed(child, owner)

    assert cluster.get(child) == child
    assert (child.deleting, child.status.phase) == (True, "Failed")
    assert child.controller.uid == child.status.message == owner.uid != "owner-uid"
    assert owner.annotations["child"] == child.uid


def test_an_object_seeded_as_deleting_stays(cluster):
    (seeded,) = cluster.seed(ConfigMap(metadata={"name": "a", "deletionTimestamp": "2025-01-01T00:00:00Z"}))
    assert cluster.get(seeded).deleting
