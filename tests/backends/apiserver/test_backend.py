import threading

import pytest

from kvtest import ApiError, Bundle, Webhook
from kvtest.api.core import ConfigMap, Namespace, Node, Secret
from kvtest.api.errors import BadRequest, Forbidden, Invalid, NoSuchKind, NotFound
from kvtest.api.kubevirt import Migration
from kvtest.api.wire import Caller, Request
from kvtest.runtime import Actor, Client, Controller

pytestmark = pytest.mark.real_server

WIDGET = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"size": 7}}


def widget_crd(maximum=10):
    spec = {"type": "object", "properties": {"size": {"type": "integer", "maximum": maximum}}}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"plural": "widgets", "kind": "Widget"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def config_map(name="a", **fields):
    return ConfigMap(metadata={"name": name, **fields})


class Mirror(Controller):
    """Keeps a Secret beside each labelled ConfigMap."""

    def __init__(self, context):
        super().__init__(context)
        self.maps = self.watch(ConfigMap, labels="mirror")
        self.secrets = self.watch(Secret)
        self.maps.on_change(self.enqueue)

    def sync(self, key):
        if (source := self.maps.get(key)) and not self.secrets.get(key):
            metadata = {"name": source.name, "namespace": source.namespace, "ownerReferences": [source.as_owner().raw]}
            self.client.create(Secret(metadata=metadata))
            self.recorder.normal(source, "Mirrored", "made a secret")


class Idle(Controller):
    def sync(self, key):
        raise NotImplementedError


def mirrored(name="a"):
    return config_map(name, labels={"mirror": ""})


def test_a_test_leaves_nothing_for_the_next(open_cluster):
    with open_cluster() as first:
        before = {kind: {o.key for o in first.list(kind, namespace="*")} for kind in ("cm", "ClusterRole", "no", "crd")}
        first.create(config_map(finalizers=["example.com/stuck"]))
        first.create(config_map(namespace="default"))
        first.create(Node(metadata={"name": "n"}))
        first.apply(widget_crd())
        first.create(WIDGET)
        first.delete("ClusterRole", "view")
        first.patch(first.get(Namespace, "default"), {"metadata": {"labels": {"dirty": "yes"}}})

    with open_cluster() as second:
        assert {kind: {obj.key for obj in second.list(kind, namespace="*")} for kind in before} == before
        assert "dirty" not in second.get(Namespace, "default").labels
        assert first.namespace not in [namespace.name for namespace in second.list(Namespace)]
        with pytest.raises(NoSuchKind):
            second.create(WIDGET)
        second.apply(widget_crd())
        assert second.list("Widget", namespace="*") == []


def test_an_applied_crd_governs_the_very_next_request(real):
    real.apply(widget_crd(maximum=5))
    with pytest.raises(Invalid):
        real.create(WIDGET)

    real.apply(widget_crd(maximum=10))

    assert real.create(WIDGET).spec.size == 7


def test_each_caller_goes_as_itself(real):
    stranger = Client(real.client.transport, Caller("stranger", "jo", ()))

    with pytest.raises(Forbidden, match='User "jo" cannot list'):
        stranger.list(Secret)
    stored = real.create(ConfigMap(metadata={"name": "a"}, data={"k": "v"}))
    assert [entry["manager"] for entry in stored.raw["metadata"]["managedFields"]] == ["test"]


@pytest.mark.filterwarnings("ignore:.*dropped the unknown field:kvtest.KvtestWarning")
def test_warnings_come_back(real):
    body = {"metadata": {"name": "a"}, "größe": 1, "x": 2}

    response = real.client.send(Request(real.client.caller, "create", "v1", "configmaps", real.namespace, body=body))

    assert response.code == 201
    assert response.warnings == ('unknown field "größe"', 'unknown field "x"')


def test_a_missing_object_differs_from_a_missing_kind(real):
    with pytest.raises(NotFound):
        real.get(ConfigMap, "nope")
    for api_version in ("v1", "example.com/v1"):
        with pytest.raises(NoSuchKind):
            real.client.send(Request(real.client.caller, "get", api_version, "widgets", real.namespace, "w"))


@pytest.mark.parametrize("name", ["", ".", "..", "a/status"])
def test_a_name_cannot_address_another_object(real, name):
    with pytest.raises(BadRequest, match="resource name"):
        real.client.send(Request(real.client.caller, "delete", "v1", "configmaps", real.namespace, name))


def test_the_timeline_has_the_writes_of_our_callers(real):
    created = real.create(config_map())
    real.patch(created, {"data": {"k": "v"}})
    real.patch(created, {"data": {"k": "v"}})
    real.delete(created)

    create, patch, delete = real.timeline.writes
    assert (create.actor, create.verb, create.old, create.new) == ("test", "create", None, created.raw)
    assert (patch.old, patch.new["data"]) == (created.raw, {"k": "v"})
    assert (delete.old, delete.new) == (patch.new, None)


def test_settle_returns_once_the_controller_has_done_its_work(real):
    real.start(Mirror)
    names = [real.create(mirrored(f"m{number}")).name for number in range(10)]

    real.settle()

    assert [secret.name for secret in real.list(Secret)] == names
    real.events.expect("Normal Mirrored")


def test_a_paused_controller_does_nothing_until_resumed(real):
    real.start(Mirror)
    with real.pause("mirror"):
        real.create(mirrored())
        real.settle()
        assert real.list(Secret) == []

    assert real.wait_for(Secret, "a").name == "a"


def test_a_refused_call_is_retried_even_across_a_restart(real):
    real.start(Mirror)
    fault = real.faults.fail("create", "Secret", times=None)
    real.create(mirrored())
    real.wait_until(lambda: fault.fired > 1)

    real.faults.restart("mirror")
    fault.clear()

    assert real.wait_for(Secret, "a").controller.name == "a"


def test_a_bug_in_a_controller_fails_the_test_with_its_traceback(real):
    class Buggy(Mirror):
        def sync(self, key):
            raise ZeroDivisionError

    real.start(Buggy)
    real.create(mirrored())

    with pytest.raises(ZeroDivisionError, match="Raised by buggy while syncing") as raised:
        real.wait_for(Secret, "a")
    assert raised.traceback[-1].name == "sync"


def test_a_wait_sees_a_state_that_an_actor_passes_straight_through(real):
    class Counter(Mirror):
        def sync(self, key):
            if "n" not in (source := self.maps.get(key)).data and waiting.wait():
                for number in range(20):
                    self.client.patch(source, {"data": {"n": str(number)}})

    waiting = threading.Event()
    real.start(Counter)

    seen = real.wait_for(real.create(mirrored()), lambda obj: waiting.set() or obj.data.get("n") == "7")

    assert seen.data == {"n": "7"}


def test_a_controller_may_open_a_cache_while_it_runs_even_before_the_kind_is_served(real):
    real.apply(widget_crd())
    widget = real.client.resolve("Widget")
    real.delete("crd", "widgets.example.com")
    real.wait_until(lambda: "example.com/v1" not in real.client.transport.api_versions())
    seen = []

    class Curious(Mirror):
        def sync(self, key):
            self.watch(widget).on_change(lambda obj: seen.append(obj.name))

    real.start(Curious)
    real.create(mirrored())
    real.settle()
    real.apply(widget_crd())
    real.create(WIDGET)

    assert real.wait_until(lambda: seen) == ["w"]


def test_no_thread_outlives_a_cluster(open_cluster):
    with open_cluster() as cluster:
        cluster.start(Mirror)
        cluster.settle()
        assert any("mirror" in thread.name for thread in threading.enumerate())

    assert not any("mirror" in thread.name for thread in threading.enumerate())


class Stamping(Bundle):
    name = "stamping"

    def webhooks(self, client):
        def stamp(review):
            review.object["data"] = {"by": review.username}
            review.warnings.append("stamped")

        def refuse(review):
            if review.name == "bad":
                raise ApiError("too bad", code=422, reason="Invalid")

        return [
            Webhook("stamp.example.com", "v1", "configmaps", ("CREATE",), stamp, mutating=True),
            Webhook("refuse.example.com", "v1", "configmaps", ("CREATE",), refuse),
        ]


@pytest.mark.filterwarnings("ignore:.*stamped:kvtest.KvtestWarning")
def test_webhooks_apply_to_the_test_that_added_them_and_spare_its_seeds(open_cluster):
    for _ in range(2):
        with open_cluster() as cluster:
            cluster.start(Stamping)
            assert cluster.create(config_map()).data == {"by": "test"}
            assert cluster.seed(config_map("seeded"))[0].data == {}
            with pytest.raises(Invalid, match=r'admission webhook "refuse.example.com" denied the request: too bad'):
                cluster.create(config_map("bad"))

        with open_cluster() as cluster:
            assert cluster.create(config_map("bad")).data == {}


def test_a_control_plane_actor_that_a_test_faults_is_simulated(real):
    real.start("kubernetes")
    real.start(Mirror)
    fault = real.faults.fail("delete", "Secret", by="garbage-collector")
    source = real.create(mirrored())
    secret = real.wait_for(Secret, "a")
    real.pause("mirror")

    real.delete(source)

    real.wait_for(secret, "gone")
    assert fault.fired == 1


def test_a_bundled_crd_can_be_replaced_for_one_test(open_cluster):
    name = "virtualmachineinstancemigrations.kubevirt.io"
    other = widget_crd(maximum=5)
    other["metadata"]["name"] = name
    other["spec"] |= {"group": "kubevirt.io", "names": {"plural": name.partition(".")[0], "kind": Migration.KIND.name}}
    migration = Migration(metadata={"name": "m"}, spec={"size": 7, "vmiName": "v"})

    with open_cluster() as cluster:
        cluster.create(other)
        with pytest.raises(Invalid, match="less than or equal to 5"):
            cluster.create(migration)
    with open_cluster() as cluster:
        assert cluster.create(migration).spec.vmi_name == "v"


def test_only_a_test_with_control_plane_actors_gets_the_real_controller_manager(open_cluster):
    def orphan_a_secret(cluster):
        cluster.start(Mirror)
        source = cluster.create(mirrored())
        secret = cluster.wait_for(Secret, "a")
        cluster.delete(source, propagation="Foreground")
        return secret

    for _ in range(2):
        with open_cluster() as cluster:
            cluster.start(Actor("garbage-collector", Idle, role="control-plane"))
            cluster.wait_for("ServiceAccount", "default")
            cluster.wait_for(orphan_a_secret(cluster), "gone")

        with open_cluster() as cluster:
            secret = orphan_a_secret(cluster)
            cluster.settle()
            assert cluster.get(secret).uid == secret.uid
            assert cluster.list("ServiceAccount") == []


def test_the_server_knows_no_address_at_which_to_dial_a_simulated_node(real, make):
    node = real.create(make.node(status={"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}]}))
    pod = real.create(make.pod(spec={"nodeName": node.name}))

    with pytest.raises(ApiError, match="no preferred addresses found"):
        real.client.send(Request(real.client.caller, "get", "v1", "pods", pod.namespace, pod.name, "log"))
