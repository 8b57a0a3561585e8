from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from kubernetes import client, config
from kubernetes.client import ApiException, CoreV1Api

from kvtest import UsageError
from tests.clients.samples import WIDGET_CRD, WIDGETS, config_map, widget


def make_child(core_v1, widget):
    meta = widget["metadata"]
    owner = {"apiVersion": widget["apiVersion"], "kind": "Widget", "name": meta["name"], "uid": meta["uid"]}
    try:
        core_v1.read_namespaced_config_map(meta["name"], meta["namespace"])
    except ApiException as error:
        if error.status != 404:
            raise
        child = {"metadata": {"name": meta["name"], "ownerReferences": [owner]}}
        core_v1.create_namespaced_config_map(meta["namespace"], child)


def authors(cluster, kind):
    return {write.actor for write in cluster.timeline.writes if write.object.kind == kind}


def test_a_function_reconciles_what_it_watches_under_its_own_name(cluster, gear):
    cluster.start(make_child, watch="Widget")

    child = cluster.wait_for("ConfigMap", "gear")

    assert child.raw["metadata"]["managedFields"][0]["manager"] == "make-child"
    assert authors(cluster, "ConfigMap") == {"make-child"}


def test_a_change_to_a_child_wakes_its_owner(cluster, gear):
    cluster.start(make_child, watch="Widget", owns=["ConfigMap"])
    first = cluster.wait_for("ConfigMap", "gear")

    cluster.delete(first)

    cluster.wait_for(first, lambda child: child.uid != first.uid)


@pytest.mark.parametrize("source", ["default configuration", "in-cluster configuration", "the test"])
def test_any_client_of_the_cluster_is_faulted_and_retried_as_the_actor(cluster, gear, source):
    def reconcile(obj):
        if source == "default configuration":
            config.load_kube_config()
        elif source == "in-cluster configuration":
            config.load_incluster_config()
        make_child(CoreV1Api(cluster.api_client if source == "the test" else None), obj)

    fault = cluster.faults.fail("create", "ConfigMap", by="reconcile", times=2)
    cluster.start(reconcile, watch="Widget")

    cluster.wait_for("ConfigMap", "gear")
    assert fault.fired == 2
    assert authors(cluster, "ConfigMap") == {"reconcile"}


def test_the_test_is_itself_again_inside_a_functions_call(cluster, gear):
    core = CoreV1Api(cluster.api_client)
    interloper = partial(core.create_namespaced_secret, cluster.namespace, {"metadata": {"name": "mine"}})
    cluster.faults.before("create", "ConfigMap", interloper)
    cluster.start(make_child, watch="Widget")

    cluster.wait_for("ConfigMap", "gear")

    assert cluster.get("Secret", "mine")
    assert "make-child" not in authors(cluster, "Secret")


def test_a_crash_cuts_the_function_short_and_starts_it_again(cluster, gear):
    steps = []

    def reconcile(core, obj):
        steps.append("began")
        make_child(core, obj)
        steps.append("ended")

    cluster.faults.crash("create", "ConfigMap")
    cluster.start(reconcile, watch="Widget")
    cluster.settle()

    assert steps == ["began", "began", "ended"]


def test_patches_of_status_go_through(cluster, gear):
    def reconcile(custom_objects, namespace, name):
        group, version, plural = WIDGETS
        status = {"status": {"phase": "Ready"}}
        custom_objects.patch_namespaced_custom_object_status(group, version, namespace, plural, name, status)

    cluster.start(reconcile, watch="Widget")

    cluster.wait_for(gear, phase="Ready")


def test_parameters_are_filled_by_name_by_annotation_and_from_start(cluster, gear):
    seen = []

    def reconcile(key, /, api_client, batch, anything: client.AppsV1Api, req, spec, image, api=None, *, retries=3):
        seen.append((key, type(api_client), type(batch), type(anything), req.name, spec, image, api, retries))

    cluster.start(reconcile, watch="Widget", image="nginx")

    apis = (client.ApiClient, client.BatchV1Api, client.AppsV1Api)
    assert cluster.wait_until(lambda: seen)[0] == (gear.key, *apis, "gear", {"size": 1}, "nginx", None, 3)


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda namespac: None, {}, "cannot fill .* 'namespac'. Did you mean 'namespace'"),
        (lambda name: None, {}, 'Say which kind it reconciles: .*watch="Widget"'),
        (lambda: None, {"wach": "Pod"}, "Did you mean 'watch'"),
        (lambda: None, {"owns": ["Pod"]}, "owns= needs watch="),
        (lambda: None, {"watch": ["Pod", "Secret"]}, "takes the one kind"),
    ],
)
def test_a_call_that_cannot_work_says_how_to_mend_it(cluster, function, options, message):
    with pytest.raises(UsageError, match=message):
        cluster.start(function, **options)


def test_without_watch_it_runs_at_the_start_and_when_anything_in_the_namespace_changes(cluster):
    def mirror(core, namespace):
        mirrored = {secret.metadata.name for secret in core.list_namespaced_secret(namespace).items}
        names = {"start", *(found.metadata.name for found in core.list_namespaced_config_map(namespace).items)}
        for name in sorted(names - mirrored):
            core.create_namespaced_secret(namespace, {"metadata": {"name": name}})

    cluster.start(mirror)
    cluster.wait_for("Secret", "start")

    cluster.create(config_map("later"))

    cluster.wait_for("Secret", "later")


def test_without_watch_a_kind_that_is_defined_later_wakes_it_too(cluster):
    calls = []
    cluster.start(lambda namespace: calls.append(namespace))
    cluster.apply(WIDGET_CRD)
    cluster.settle()
    calls.clear()

    cluster.create(widget("gear"))

    assert cluster.wait_until(lambda: calls)[0] == cluster.namespace


@pytest.mark.kvtest_needs("virtual-clock")
@pytest.mark.parametrize(("returned", "expected"), [(60, [0, 60, 120]), (timedelta(seconds=90), [0, 90]), (True, [0])])
def test_a_returned_number_asks_for_another_call_after_that_many_seconds(cluster, gear, returned, expected):
    began, calls = cluster.clock.now(), []
    cluster.start(lambda: calls.append((cluster.clock.now() - began).seconds) or returned, watch="Widget")

    cluster.clock.advance(seconds=150)

    assert calls == expected


@pytest.mark.kvtest_needs("virtual-clock")
def test_a_deleted_object_is_reconciled_once_by_name_and_never_as_an_object(cluster, gear):
    calls = []

    def by_name(custom, namespace, name):
        calls.append("by name")
        custom.get_namespaced_custom_object(*WIDGETS[:2], namespace, WIDGETS[2], name)

    cluster.start(by_name, watch="Widget")
    cluster.start(lambda obj: calls.append("as an object"), watch="Widget")
    cluster.settle()
    calls.clear()

    cluster.delete(gear)
    cluster.clock.advance(minutes=5)

    assert calls == ["by name"]


def test_any_other_exception_fails_the_test(cluster, gear):
    cluster.start(lambda spec: spec["colour"], watch="Widget")

    with pytest.raises(KeyError, match="colour"):
        cluster.wait_for(gear, phase="Ready")


def test_a_sync_may_wait_for_a_thread_that_asks_for_a_socket_as_kr8s_does(cluster, gear):
    def reconcile(core_v1, name, namespace):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(lambda: cluster.kubeconfig).result(timeout=60)
        core_v1.create_namespaced_config_map(namespace, {"metadata": {"name": name}})

    cluster.start(reconcile, watch="Widget")

    made = cluster.wait_for("ConfigMap", "gear")
    assert datetime.now(UTC) - datetime.fromisoformat(made.metadata.creation_timestamp) < timedelta(minutes=5)
