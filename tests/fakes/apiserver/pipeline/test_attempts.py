"""Writes that are overtaken while they are being admitted."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from kvtest.api.admission import Webhook
from kvtest.api.errors import Forbidden
from kvtest.fakes.apiserver.pipeline import attempts, metadata

PORTS = [{"port": 80}]


def on_another_thread(action):
    """Times out if this thread holds the store's lock."""
    pool = ThreadPoolExecutor(1)
    result = pool.submit(action).result(timeout=10)
    pool.shutdown()
    return result


@pytest.fixture
def overtake(server):
    """Has another thread run `rival(review)` during the next admission. Returns a list of the other reviews."""

    def arm(resource, operation, rival, subresource="", times=1):
        reviews, busy = [], []

        def review(review):
            if busy:
                return
            reviews.append(review)
            if len(reviews) <= times:
                busy.append(True)
                on_another_thread(lambda: rival(review))
                busy.clear()

        target = resource.plural + subresource
        server.add_webhook(Webhook("rival.example", resource.api_version, target, (operation,), review))
        return reviews

    return arm


def test_patch_outlasts_many_rivals(server, overtake):
    maps, numbers = server.api.configmaps, count(1)
    maps.create()
    overtake(maps, "UPDATE", lambda _: maps.patch({"data": {"theirs": str(next(numbers))}}), times=50)

    assert maps.patch({"data": {"ours": "1"}})["data"] == {"ours": "1", "theirs": "50"}


def test_patch_that_is_always_overtaken_times_out(server, overtake, refusal, monkeypatch):
    monkeypatch.setattr(attempts, "MOST_ATTEMPTS", 5)
    maps, numbers = server.api.configmaps, count(1)
    maps.create()
    overtake(maps, "UPDATE", lambda _: maps.patch({"data": {"theirs": str(next(numbers))}}), times=6)

    assert refusal(maps.patch, {"data": {"ours": "1"}}).code == 504
    assert maps.get()["data"] == {"theirs": "5"}


def test_update_of_a_version_that_is_overtaken_conflicts(server, overtake, refusal):
    maps = server.api.configmaps
    created = maps.create()
    overtake(maps, "UPDATE", lambda _: maps.patch({"data": {"theirs": "1"}}))

    assert refusal(maps.update, created | {"data": {"ours": "1"}}).reason == "Conflict"


def test_create_loses_its_name_to_a_rival(server, overtake, refusal):
    maps = server.api.configmaps
    overtake(maps, "CREATE", lambda _: maps.create(data={"by": "them"}))

    assert refusal(maps.create).reason == "AlreadyExists"
    assert maps.get()["data"] == {"by": "them"}


def test_generated_name_that_is_taken_is_generated_again(server, overtake, monkeypatch):
    maps, numbers = server.api.configmaps, count(1)
    monkeypatch.setattr(metadata, "generate_name", lambda prefix, _: f"{prefix}{next(numbers)}")
    overtake(maps, "CREATE", lambda review: maps.create(review.name))

    maps.create("", {"generateName": "m-"})

    assert maps.names() == ["m-1", "m-2"]


def test_apply_that_would_create_becomes_an_update(server, overtake):
    maps = server.api.configmaps
    overtake(maps, "CREATE", lambda _: maps.create(data={"theirs": "1"}))

    assert maps.apply("us", data={"ours": "1"})["data"] == {"ours": "1", "theirs": "1"}


def test_apply_that_becomes_a_create_needs_the_right_to_create(server, overtake, refusal):
    def forbid_creating(request):
        if request.verb == "create":
            raise Forbidden("no")

    maps = server.api.configmaps
    maps.create()
    server.authorizer = forbid_creating
    overtake(maps, "UPDATE", lambda _: maps.delete())

    assert refusal(maps.apply, "us", data={"ours": "1"}).code == 403
    assert maps.names() == []


def test_address_that_is_taken_is_allocated_again(server, overtake):
    services = server.api.resource("v1", "services", "Service")
    overtake(services, "CREATE", lambda review: services.create("b", spec=review.object["spec"]))

    ours = services.create(spec={"ports": PORTS})

    assert ours["spec"]["clusterIP"] != services.get("b")["spec"]["clusterIP"]


def test_node_port_that_was_asked_for_and_is_taken_is_refused(server, overtake, refusal):
    services = server.api.resource("v1", "services", "Service")
    spec = {"type": "NodePort", "ports": [{"port": 80, "nodePort": 30080}]}
    services.create(spec={"ports": PORTS})
    overtake(services, "UPDATE", lambda _: services.create("b", spec=spec))

    assert "already allocated" in refusal(services.patch, {"spec": spec}).message


def test_nothing_is_created_in_a_namespace_that_began_to_terminate(server, overtake, refusal):
    server.api.namespaces.create("going")
    maps = server.api.configmaps.but(namespace="going")
    overtake(maps, "CREATE", lambda _: server.api.namespaces.delete("going"))

    assert "is being terminated" in refusal(maps.create).message


@pytest.mark.parametrize(("finalizers", "why"), [([], "could not find"), (["example.com/hold"], "terminating")])
def test_nothing_is_created_for_a_crd_that_began_to_terminate(server, overtake, refusal, finalizers, why):
    widgets = server.api.define("Widget")
    widgets.create("old", {"finalizers": finalizers})
    overtake(widgets, "CREATE", lambda _: server.api.crds.delete("widgets.tests.kvtest.example"))

    assert why in refusal(widgets.create).message
    assert "a" not in [obj["metadata"]["name"] for obj in server.everything()]


def test_create_goes_by_a_schema_that_changed(server, overtake, refusal):
    widgets = server.api.define("Widget")
    stricter = {"spec": {"versions": [server.api.version(spec={"type": "object", "required": ["size"]})]}}
    overtake(widgets, "CREATE", lambda _: server.api.crds.patch(stricter, "widgets.tests.kvtest.example"))

    assert refusal(widgets.create, spec={}).causes == [("spec.size", "FieldValueRequired")]


@pytest.mark.parametrize(("verb", "name"), [("delete", "a"), ("deletecollection", "")])
def test_delete_is_admitted_again_for_an_object_that_changed(server, overtake, verb, name):
    maps = server.api.configmaps
    maps.create()
    reviews = overtake(maps, "DELETE", lambda _: maps.patch({"metadata": {"finalizers": ["example.com/hold"]}}))

    maps.send(verb, name)

    assert ["finalizers" in review.old["metadata"] for review in reviews] == [False, True]
    assert "deletionTimestamp" in maps.get()["metadata"]


def test_delete_of_an_object_that_went_finds_nothing(server, overtake, refusal):
    maps = server.api.configmaps
    maps.create()
    overtake(maps, "DELETE", lambda _: maps.delete())

    assert refusal(maps.delete).code == 404


def test_scaling_keeps_what_a_rival_wrote(server, overtake):
    deployments = server.api.deployments
    deployments.create()
    overtake(deployments, "UPDATE", lambda _: deployments.patch({"spec": {"paused": True}}), "/scale")

    deployments.patch({"spec": {"replicas": 3}}, "a/scale")

    assert deployments.get()["spec"].items() >= {"replicas": 3, "paused": True}.items()


def test_binding_loses_to_a_rival(server, overtake, refusal):
    def bind(node):
        server.api.pods.send("create", "a/binding", {"metadata": {"name": "a"}, "target": {"name": node}})

    server.api.pods.create()
    overtake(server.api.pods, "CREATE", lambda _: bind("theirs"), "/binding")

    assert 'already assigned to node "theirs"' in refusal(bind, "ours").message


def test_two_evictions_cannot_spend_one_disruption(server, overtake, refusal):
    def evict(name):
        pods.send("create", f"{name}/eviction", {"metadata": {"name": name}})

    pods, budgets = server.api.pods, server.api.poddisruptionbudgets
    for name in "ab":
        pods.create(name)
        pods.patch(
            {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}, f"{name}/status"
        )
    budgets.create()
    budgets.patch({"status": {"observedGeneration": 1, "disruptionsAllowed": 1}}, "a/status")
    overtake(pods, "CREATE", lambda _: evict("b"), "/eviction")

    assert refusal(evict, "a").code == 429
    assert pods.names() == ["a"]


def test_what_an_observer_postpones_runs_unlocked_before_the_request_goes_on(server):
    maps, seen = server.api.configmaps, []

    def recreate(commit):
        if commit.new is None:
            name = commit.old["metadata"]["name"]
            server.after_commit(lambda: on_another_thread(lambda: maps.create(name)))

    maps.create("a")
    maps.create("b")
    server.observers += [recreate, lambda commit: seen.append((commit.verb, maps.names()))]

    maps.send("deletecollection")

    both = ("create", ["a", "b"])
    assert seen == [("deletecollection", ["b"]), both, ("deletecollection", ["a"]), both]


def test_watchers_and_observers_see_the_commits_of_many_threads_in_order(server):
    maps, seen = server.api.configmaps, []
    maps.create()
    events = server.events(maps, resourceVersion=server.revision)
    server.observers.append(lambda commit: seen.append(commit.new == maps.get() and commit.new))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: maps.patch({"data": {f"k{number}": ""}}), range(100)))

    assert [event.object for event in events] == seen
    assert [len(obj["data"]) for obj in seen] == list(range(1, 101))
