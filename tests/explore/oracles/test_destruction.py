"""Operators that delete their new object's data on a stale view, and sound ones that delete things too."""

import re

import pytest

from kvtest.api.core import ConfigMap, Secret
from kvtest.runtime import Controller
from tests.explore.oracles.widgets import WIDGETS, child_of, install, reinstall, report, resize, set_status, unless

FINALIZER = "example.com/data"
POD = {"containers": [{"name": "main", "image": "busybox"}]}


def set_finalizers(custom, obj, finalizers):
    metadata = {"finalizers": finalizers, "resourceVersion": obj["metadata"]["resourceVersion"]}
    custom.patch_namespaced_custom_object(*WIDGETS, obj["metadata"]["name"], {"metadata": metadata})


def by_name_with_a_finalizer(v1, custom, name, obj):
    if "deletionTimestamp" in obj["metadata"]:
        unless(404, v1.delete_namespaced_config_map, name, "default")
        set_finalizers(custom, obj, [])
    elif not obj["metadata"].get("finalizers"):
        set_finalizers(custom, obj, [FINALIZER])
    else:
        unless(409, v1.create_namespaced_config_map, "default", {"metadata": {"name": name}})
        set_status(custom, obj, phase="Ready")


def by_label_with_a_finalizer(v1, custom, name, obj):
    made = v1.list_namespaced_secret("default", label_selector=f"widget={name}").items
    if "deletionTimestamp" in obj["metadata"]:
        v1.delete_collection_namespaced_secret("default", label_selector=f"widget={name}")
        set_finalizers(custom, obj, [])
    elif not obj["metadata"].get("finalizers"):
        set_finalizers(custom, obj, [FINALIZER])
    else:
        if not made:
            metadata = {"generateName": f"{name}-", "labels": {"widget": name}}
            v1.create_namespaced_secret("default", {"metadata": metadata})
        set_status(custom, obj, phase="Ready")


class WhenNotInTheCache(Controller):
    def __init__(self, context):
        super().__init__(context)
        self.widgets, self.data = self.watch("Widget"), self.watch(ConfigMap, labels="widget")
        self.widgets.on_change(self.enqueue)
        self.data.on_change(self.enqueue)

    def sync(self, key):
        widget, data = self.widgets.get(key), self.data.get(key)
        if widget and not data:
            metadata = {"name": widget.name, "namespace": widget.namespace, "labels": {"widget": widget.uid}}
            self.client.create(ConfigMap(metadata=metadata))
        elif data and self.is_left_over(data, widget):
            self.client.delete(data)
        elif widget and "status" not in widget.raw:
            self.client.patch(widget, {"status": {"phase": "Ready"}}, subresource="status")

    def is_left_over(self, data, widget):
        return widget is None or widget.uid != data.labels["widget"]


class AsksTheServerFirst(WhenNotInTheCache):
    def is_left_over(self, data, widget):
        live = self.client.find(self.widgets.kind, data.key)
        return super().is_left_over(data, widget) and super().is_left_over(data, live)


@pytest.mark.parametrize(
    ("operator", "kind"),
    [
        (by_name_with_a_finalizer, ConfigMap),
        (by_label_with_a_finalizer, Secret),
        (WhenNotInTheCache, ConfigMap),
    ],
)
def test_data_that_is_deleted_on_a_stale_view_and_made_again_is_noticed(operator, kind):
    told, kind = report(operator, reinstall, 30), kind.KIND.name
    assert told.startswith(f"Destroyed: operator deletes a {kind} that the undisturbed run keeps\nIt deleted {kind} ")
    assert "It was made again at 0:00" in told
    assert re.findall(r"test +Widget a +(creat|delet)", told) == ["creat", "delet", "creat"]
    assert f'@pytest.mark.kvtest_allow("destruction", "{kind}")' in told


@pytest.mark.slow
def test_it_is_noticed_in_an_operator_that_never_rests():
    class Heartbeat(WhenNotInTheCache):
        def sync(self, key):
            super().sync(key)
            if (widget := self.widgets.get(key)) and "status" in widget.raw:
                self.client.patch(widget, {"status": {"seenAt": int(self.clock.now())}}, subresource="status")
                self.queue.add_after(key, 900)

    assert report(Heartbeat, reinstall).startswith("Destroyed: ")


def test_it_can_be_allowed_for_one_kind():
    assert report(WhenNotInTheCache, reinstall, 10, terms={"allowed": [("destruction", "cm")]}) == ""
    assert report(WhenNotInTheCache, reinstall, 10, terms={"allowed": [("destruction", "Secret")]})


def replaces_its_pod(v1, custom, name, obj):
    size, pod = str(obj["spec"]["size"]), unless(404, v1.read_namespaced_pod, name, "default")
    if pod and pod.metadata.labels["size"] != size:
        v1.delete_namespaced_pod(name, "default")
    elif not pod:
        v1.create_namespaced_pod("default", {"metadata": child_of(obj, name=name, labels={"size": size}), "spec": POD})
    else:
        set_status(custom, obj, phase="Ready", size=int(size))


def runs_its_job_at_least_once(batch_v1, custom, name, obj):
    if obj.get("status", {}).get("size") != obj["spec"]["size"] or not batch_v1.list_namespaced_job("default").items:
        unless(404, lambda: batch_v1.delete_namespaced_job(name, "default", propagation_policy="Background"))
        job = {"metadata": child_of(obj, name=name), "spec": {"template": {"spec": POD | {"restartPolicy": "Never"}}}}
        batch_v1.create_namespaced_job("default", job)
        set_status(custom, obj, phase="Ready", size=obj["spec"]["size"])


def scales_its_pods(v1, custom, name, obj):
    pods, size = v1.list_namespaced_pod("default").items, obj["spec"]["size"]
    for pod in pods[size:]:
        v1.delete_namespaced_pod(pod.metadata.name, "default")
    for _ in range(size - len(pods)):
        v1.create_namespaced_pod("default", {"metadata": child_of(obj, generateName=f"{name}-"), "spec": POD})
    set_status(custom, obj, phase="Ready", size=size)


def rolls_back_after_an_error(v1, custom, name, obj):
    if "status" not in custom.get_namespaced_custom_object(*WIDGETS, name):
        unless(404, v1.delete_namespaced_secret, name, "default")
        v1.create_namespaced_secret("default", {"metadata": child_of(obj, name=name)})
        set_status(custom, obj, phase="Ready")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("operator", "test", "options"),
    [
        (AsksTheServerFirst, reinstall, {}),
        (replaces_its_pod, resize, {"owns": "Pod"}),
        (runs_its_job_at_least_once, resize, {}),
        (scales_its_pods, resize, {"owns": "Pod"}),
        (rolls_back_after_an_error, install, {}),
    ],
)
def test_a_sound_operator_may_delete_things(operator, test, options):
    assert report(operator, test, 80, **options) == ""
