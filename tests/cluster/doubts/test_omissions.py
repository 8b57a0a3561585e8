"""Things that a test set up, and that never happened. Most are known only when its cluster closes."""

import inspect
from contextlib import contextmanager

import pytest

import kvtest
from kvtest import KvtestWarning, UsageError, Webhook
from kvtest.api.core import Pod
from kvtest.runtime import Controller


@contextmanager
def warned(text):
    with pytest.warns(KvtestWarning, match=text), kvtest.FakeCluster() as cluster:
        yield cluster


def reconcile(obj):
    pass


@pytest.mark.parametrize(
    ("decree", "advice"),
    [
        (lambda pods: pods.keep_pending("web"), r"keep_pending\(\) at test_omissions.py:\d+ never.*not a name"),
        (lambda pods: pods.keep_unready(container="nope"), "a container called 'nope'"),
        (lambda pods: pods.log(None, "hello", container="nope"), "a container called 'nope'"),
        (lambda pods: pods.keep_terminating(), "never took effect on any Pod"),
        (lambda pods: pods.crash().release(), r"crash\(\)"),
    ],
)
def test_a_fate_that_was_never_reached_warns(make, decree, advice):
    with warned(advice) as cluster:
        decree(cluster.start("kubernetes"))
        cluster.wait_for(cluster.create(make.pod(name="web")), condition="Ready")


def test_a_fate_may_be_overruled(cluster, make):
    kubernetes = cluster.start("kubernetes")
    kubernetes.fail()
    kubernetes.keep_running()
    cluster.wait_for(cluster.create(make.pod()), condition="Ready")


@pytest.mark.parametrize("fault", ["lag", "watch_gap"])
def test_a_fault_that_opens_no_block_warns(fault):
    with warned(f"Write: with cluster.faults.{fault}") as cluster:
        cluster.start("kubernetes")
        getattr(cluster.faults, fault)("scheduler", "Pod")


def test_a_recreation_that_never_came_warns(make):
    with warned("never created again") as cluster:
        cluster.faults.recreate(cluster.create(make.config_map(finalizers=["example.com/hold"])))


def test_an_operator_that_was_given_no_turn_warns(make):
    with warned(r"reconcile was started but never ran.*cluster.settle\(\)") as cluster:
        cluster.start(reconcile, watch="ConfigMap")
        cluster.create(make.config_map())


def test_an_operator_that_watches_the_wrong_kind_warns(make):
    with warned("there was no Secret") as cluster:
        cluster.start(reconcile, watch="Secret")
        cluster.create(make.config_map())
        cluster.settle()


def test_an_operator_need_not_run_for_an_object_that_was_refused(cluster, make):
    cluster.start(reconcile, watch="ConfigMap")
    with pytest.raises(kvtest.ApiError):
        cluster.create(make.config_map(name="Not Valid"))


def test_an_operator_whose_body_would_not_run_is_refused(cluster, make):
    def generator(obj):
        yield

    with pytest.raises(UsageError, match="without yield"):
        cluster.start(generator, watch="ConfigMap")
    with pytest.raises(UsageError, match=r"Async.sync cannot be an async function"):

        class Async(Controller):
            async def sync(self, key):
                pass

    cluster.create(make.config_map())
    with pytest.raises(UsageError, match="returned a generator"):
        cluster.start(lambda obj: generator(obj), watch="ConfigMap") and cluster.wait_until(lambda: False, timeout=5)


def test_a_wait_that_was_never_awaited_fails(make):
    with pytest.raises(UsageError, match=r"async_wait_for\(\) at .* Write await"), kvtest.FakeCluster() as cluster:
        _ = cluster.async_wait_for(make.pod(), phase="Running")


def test_a_wait_for_the_end_of_what_never_existed_warns(make):
    with warned("it never existed") as cluster:
        cluster.wait_for(make.pod(), "gone")


def test_a_name_in_place_of_a_selector_warns(cluster, make):
    cluster.create(make.config_map(name="web"))
    assert cluster.list("ConfigMap", "other") == []
    with pytest.warns(KvtestWarning, match="Write cluster.get"):
        cluster.list("ConfigMap", "web")


def test_an_invariant_that_was_given_no_function_warns():
    with warned("was given no function") as cluster:
        cluster.invariant(after="Pod")


def test_kinds_for_an_invariant_at_rest_warn():
    with warned("after= is ignored") as cluster:
        cluster.invariant(lambda world: True, after="Pod", at_rest=True)


@pytest.mark.parametrize(
    ("what", "message"),
    [("normal", ""), ("warning", ""), ("successfulcreate", ""), ("SuccesfulCreate", ""), ("", "CREATED")],
)
def test_a_misspelt_event_that_must_not_come_warns(make, what, message):
    recorder = kvtest.FakeRecorder()
    recorder.record(make.pod(), "Normal", "SuccessfulCreate", "Created a pod")
    recorder.expect_none("SuccessfulDelete")
    assert "Normal SuccessfulCreate" in recorder
    with pytest.warns(KvtestWarning, match="Write"):
        recorder.expect_none(what, message=message)


def test_events_are_about_an_object_and_not_a_name(cluster):
    with pytest.raises(UsageError, match="on= takes the object"):
        cluster.events.expect_none("Warning", on="web")


@pytest.mark.parametrize("verb", ["fill", "change", "delete"])
def test_caches_that_nobody_has_opened_warn(make, verb):
    with pytest.warns(KvtestWarning, match="Build .* controller"):
        getattr(kvtest.FakeCaches(), verb)(make.pod())


@pytest.mark.parametrize(
    ("resource", "review", "advice"),
    [
        ("configmaps", lambda review: False, "To refuse, raise"),
        ("configmaps", lambda review: kvtest.ApiError("no"), "To refuse, raise"),
        ("configmap", print, "Write resource='configmaps'"),
        ("configmapps", print, "could never be called"),
    ],
)
def test_a_webhook_that_can_refuse_nothing_warns(make, resource, review, advice):
    class Guarded(kvtest.Bundle):
        def webhooks(self, client):
            return [Webhook("guard.example.com", "v1", resource, ("CREATE",), review)]

    with warned(advice) as cluster:
        cluster.start(Guarded)
        cluster.create(make.config_map())


@pytest.mark.parametrize(
    ("resource", "operation", "advice"), [("Pod", "CREATE", "plural"), ("pods", "create", "CREATE")]
)
def test_a_webhook_that_no_request_could_match_is_refused(resource, operation, advice):
    with pytest.raises(UsageError, match=advice):
        Webhook("guard.example.com", "v1", resource, (operation,), print)


def test_a_part_of_a_bundle_in_the_singular_warns():
    with pytest.warns(KvtestWarning, match=r"never calls Careful.invariant\(\). Call it invariants\(\)"):

        class Careful(kvtest.Bundle):
            def invariant(self):
                return []


def test_a_factory_that_make_would_hide_is_refused(make):
    with pytest.raises(UsageError, match="Give it another name"):
        make.add(name=lambda make: {})


def test_a_lag_during_which_nothing_ran_warns(make):
    with warned("inside the block") as cluster:
        cluster.start("kubernetes")
        with cluster.faults.lag("scheduler", "Pod"):
            cluster.create(make.pod())


def test_an_operator_that_had_nothing_to_reconcile_warns():
    with warned("there was no ConfigMap") as cluster:
        cluster.start(reconcile, watch="ConfigMap")
        cluster.settle()


def test_an_invariant_after_no_kind_warns():
    class Careful(kvtest.Bundle):
        def invariants(self):
            return [kvtest.Invariant("no pods", lambda world: False, after=("pods",))]

    with warned("no pods is never checked after 'pods'") as cluster:
        cluster.start(Careful)


def test_a_label_that_is_not_text_warns(cluster):
    with pytest.warns(KvtestWarning, match="Write it as a string"):
        cluster.list("Pod", {"ready": True})


def test_a_refusal_that_is_none_is_refused(cluster):
    with pytest.raises(UsageError, match="400 or more"):
        cluster.faults.fail("create", "Pod", code=200)


def test_a_handler_that_would_not_run_is_refused():
    async def handler(pod):
        pass

    with pytest.raises(UsageError, match="a handler cannot be an async function"):
        kvtest.FakeCaches().informer(Pod).on_change(handler)


def test_text_can_be_looked_for_on_the_timeline(cluster, make):
    cluster.create(make.config_map(name="settings"))
    assert "settings" in cluster.timeline


def test_an_async_wait_is_known_for_one(cluster):
    assert all(map(inspect.iscoroutinefunction, [kvtest.Cluster.async_wait_for, cluster.async_wait_until]))


def test_applying_nothing_warns(cluster, tmp_path):
    with pytest.warns(KvtestWarning, match="check its pattern"):
        cluster.apply(list(tmp_path.glob("*.yaml")))


def test_a_field_is_in_a_view_by_either_of_its_names(cluster, make):
    spec = cluster.create(make.pod(spec={"nodeName": "a"})).spec
    assert [name in spec for name in ("node_name", "nodeName", "host_pid", "nodename")] == [True, True, False, False]


def test_a_list_in_a_namespace_that_never_existed_warns():
    with warned("Did you mean 'kube-system'") as cluster:
        assert not cluster.list("Pod", namespace="kube-sytem")


def test_a_namespace_may_come_after_the_list_and_go_before_the_end():
    with kvtest.FakeCluster() as cluster:
        cluster.start("kubernetes")
        assert not cluster.list("Pod", namespace="shop")
        cluster.delete(shop := cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}))
        cluster.wait_for(shop, "gone")


def test_a_drain_that_never_ran_warns(make):
    with warned(r"never ran. Call its wait\(\)") as cluster:
        kubernetes = cluster.start("kubernetes")
        pod = cluster.wait_for(cluster.create(make.pod()), phase="Running")
        kubernetes.drain(pod.spec.node_name, wait=False)
        assert not cluster.get(pod).deleting


def test_a_warning_from_a_fixtures_teardown_can_be_made_an_error(pytester):
    pytester.makepyfile("""
        import pytest

        @pytest.fixture
        def careless(cluster, make):
            yield
            cluster.client.create(make.pod(namespace=cluster.namespace, spec={"nodeNmae": "a"}))

        def test_it(careless):
            pass
    """)
    result = pytester.runpytest("-p", "no:asyncio", "-W", "error::kvtest.KvtestWarning")
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["*Did you mean 'nodeName'*"])
