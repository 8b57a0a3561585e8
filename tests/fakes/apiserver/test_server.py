"""The fake's own surface: admission, observers, authorization, copies, and what its indexes promise."""

import gc
import random
import statistics
import sys
from functools import partial

import pytest

from kvtest.api.admission import Webhook
from kvtest.api.errors import Forbidden, Invalid, NoSuchKind, UsageError
from kvtest.api.frozen import ReadOnlyError
from kvtest.api.syntax.selectors import parse_labels
from kvtest.api.wire import Caller
from kvtest.fakes.apiserver.storage.store import HISTORY


def hook(server, review, *operations, resource="configmaps", mutating=False):
    server.add_webhook(Webhook("hook.example", "v1", resource, operations, review, mutating))


def deny(_):
    raise Forbidden("no")


def calls_made_by(function):
    calls = []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        function()
    finally:
        sys.setprofile(None)
    return len(calls)


def test_unknown_version_is_refused_by_name(new_server):
    with pytest.raises(UsageError, match=r"Kubernetes 1\.7 is not available"):
        new_server("1.7")


def test_same_seed_gives_the_same_objects(new_server):
    def create(seed):
        return new_server(seed=seed).api.pods.create("", {"generateName": "p-"})

    assert create(1) == create(1) != create(2)


def test_list_from_any_version_is_not_paged(server):
    """As on a real server with its watch cache on, which is the default."""
    assert len(server.api.namespaces.names(limit=1, resourceVersion=0)) == 4


def test_request_is_neither_changed_nor_kept(server):
    body = server.api.configmaps.new(data={"k": "v"})

    stored = server.api.configmaps.send("create", body=body).body
    assert body == server.api.configmaps.new(data={"k": "v"})
    body["data"]["k"] = "changed"

    assert server.api.configmaps.get()["data"] == {"k": "v"}
    with pytest.raises(ReadOnlyError):
        stored["metadata"]["name"] = "b"


def test_server_made_like_another_is_independent_of_it(server, new_server):
    server.api.define("Widget").create()

    copy = new_server(like=server)
    assert [obj["metadata"]["name"] for obj in copy.objects("tests.kvtest.example/v1", "widgets")] == ["a"]
    copy.api.crds.delete("widgets.tests.kvtest.example")

    assert server.resources("tests.kvtest.example/v1")["resources"][0]["name"] == "widgets"
    assert len(server.objects("tests.kvtest.example/v1", "widgets")) == 1
    assert "tests.kvtest.example/v1" not in copy.api_versions()
    with pytest.raises(NoSuchKind):
        copy.resources("tests.kvtest.example/v1")


def test_mutation_is_defaulted_and_seen_by_validation(server):
    seen = []
    hook(server, lambda review: seen.append(review.object["spec"]["containers"][1]), "CREATE", resource="pods")
    sidecar = {"name": "side", "image": "side:1"}
    hook(
        server,
        lambda review: review.object["spec"]["containers"].append(sidecar),
        "CREATE",
        resource="pods",
        mutating=True,
    )

    pod = server.api.pods.create()

    assert seen == [pod["spec"]["containers"][1]]
    assert seen[0]["imagePullPolicy"] == "IfNotPresent"
    assert "side" not in str(pod["metadata"]["managedFields"])


@pytest.mark.parametrize(("operation", "verb"), [("UPDATE", "patch"), ("DELETE", "delete")])
def test_denial_keeps_its_status_and_changes_nothing(server, refusal, operation, verb):
    def object_to(review):
        raise Invalid(f"{review.username} may not touch {review.old['metadata']['name']}", details={"name": "a"})

    created = server.api.configmaps.create()
    hook(server, object_to, operation)

    error = refusal(server.api.configmaps.send, verb, "a", {"data": {"k": "v"}})

    assert (type(error), error.details) == (Invalid, {"name": "a"})
    assert error.message == 'admission webhook "hook.example" denied the request: test may not touch a'
    assert server.api.configmaps.get() == created


def test_eviction_has_its_own_admission(server, refusal):
    server.api.pods.create()
    hook(server, deny, "CREATE", resource="pods/eviction")

    assert refusal(server.api.pods.send, "create", "a/eviction", {"metadata": {"name": "a"}}).code == 403
    assert server.api.pods.delete()["kind"] == "Pod"


def test_patch_is_redone_if_a_webhook_writes_first(server):
    def interfere(review):
        if list(review.object["data"]) == ["ours"]:
            server.api.configmaps.patch({"data": {"theirs": "1"}})

    server.api.configmaps.create()
    hook(server, interfere, "UPDATE")

    assert server.api.configmaps.patch({"data": {"ours": "1"}})["data"] == {"ours": "1", "theirs": "1"}


def test_observers_hear_of_stored_changes_after_watchers(server):
    events, commits = server.events(server.api.configmaps), []
    server.observers.append(
        lambda commit: commits.append((commit.verb, bool(commit.old), bool(commit.new), len(events)))
    )

    server.api.configmaps.create()
    server.api.configmaps.patch({})
    server.api.configmaps.patch({"data": {"k": "v"}}, dryRun="All")
    server.api.configmaps.delete()

    assert commits == [("create", False, True, 1), ("delete", True, False, 2)]


def test_authorizer_guards_requests_and_answers_reviews(server, refusal):
    server.authorizer = lambda request: request.resource == "configmaps" and deny(request)
    reviews = server.api.resource("authorization.k8s.io/v1", "subjectaccessreviews").but(namespace="")

    def may_get(resource):
        spec = {"user": "bob", "resourceAttributes": {"verb": "get", "resource": resource}}
        return reviews.send("create", body={"spec": spec}).body["status"]["allowed"]

    assert refusal(server.api.configmaps.list).code == refusal(server.events, server.api.configmaps).code == 403
    assert (may_get("configmaps"), may_get("pods")) == (False, True)


def test_apply_that_creates_needs_the_right_to_create(server, refusal):
    server.api.configmaps.create()
    server.authorizer = lambda request: request.verb == "create" and deny(request)

    assert server.api.configmaps.apply("m", data={"k": "v"})["data"] == {"k": "v"}
    assert refusal(server.api.configmaps.apply, "m", "b").code == 403


def test_token_names_its_account_while_both_last(server, new_server):
    def issue():
        return server.api.serviceaccounts.send("create", "a/token", {}).body["status"]["token"]

    server.api.serviceaccounts.create()
    token = issue()

    groups = ("system:serviceaccounts", "system:serviceaccounts:default", "system:authenticated")
    assert server.authenticate(token) == Caller("a", "system:serviceaccount:default:a", groups)
    assert server.authenticate(f"x{token}") is new_server(like=server).authenticate(token) is None
    server.time += 3600
    assert server.authenticate(token) is None
    token = issue()
    server.api.serviceaccounts.delete()
    assert server.authenticate(token) is None


def test_log_holds_what_a_kubelet_appended(server):
    pod = server.api.pods.create(spec=server.api.pods.new()["spec"] | {"nodeName": "n1"})
    server.logs.append(pod, "main", "one\ntwo")
    server.time += 60
    server.logs.append(pod, "main", "three")

    def log(**params):
        return server.api.pods.get("a/log", **params)["log"]

    assert (log(), log(tailLines=2), log(sinceSeconds=30)) == ("one\ntwo\nthree\n", "two\nthree\n", "three\n")
    assert server.http("GET", "/api/v1/namespaces/default/pods/a/log?limitBytes=3").body == b"one"


def test_indexed_lists_agree_with_a_plain_filter(server):
    chance, leases, model = random.Random(0), server.api.leases, {}
    for _ in range(400):
        name = f"n{chance.randrange(40)}"
        labels = {key: chance.choice("xy") for key in chance.sample("abc", chance.randrange(3))}
        if name in model:
            leases.delete(name)
            del model[name]
        if chance.random() < 0.8:
            model[name] = leases.create(name)["metadata"].get("labels", labels)
            leases.patch({"metadata": {"labels": labels}}, name)
        selector = chance.choice(["a=x", "b in (x,y),c!=x", "a", "!b", "a=y,b=x"])

        expected = sorted(name for name, labels in model.items() if parse_labels(selector).matches(labels))
        assert leases.names(labelSelector=selector) == expected


def test_lists_and_events_cost_nothing_for_bystanders(new_server):
    def cost(bystanders):
        server = new_server()
        leases = server.api.leases
        for number in range(bystanders):
            leases.create(f"n{number}", {"labels": {"id": str(number)}})
            server.events(leases, labelSelector=f"id={number}", resourceVersion=server.revision)

        def work(value):
            leases.patch({"spec": {"holderIdentity": value}}, "n1")
            assert leases.names(labelSelector="id=1") == leases.names(fieldSelector="metadata.name=n1") == ["n1"]

        work("added")
        work("changed")  # schemas are loaded when they are first needed
        # The history weighs one write in eight, which costs a few calls more.
        return statistics.median(calls_made_by(partial(work, f"measured-{turn}")) for turn in range(5))

    assert cost(400) <= cost(20)


def test_memory_stays_flat_under_endless_writes(server):
    def churn():
        for number in range(HISTORY // 2):
            server.api.leases.create(metadata={"labels": {"id": f"{server.revision}"}})
            server.watch(server.api.leases.request("watch", labelSelector=f"k{number}=v"), print)()
            server.api.leases.delete()
        gc.collect()
        return len(gc.get_objects())

    churn()
    before = churn()

    assert churn() - before < HISTORY // 10
