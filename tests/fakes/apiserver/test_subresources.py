import pytest

pytestmark = pytest.mark.kvtest_needs("own-controllers")

READY = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
EVICTION = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "a"}}
BINDING = {"apiVersion": "v1", "kind": "Binding", "metadata": {"name": "a"}, "target": {"name": "n1"}}


def conditions(pod):
    return {each["type"]: each["status"] for each in pod["status"]["conditions"]}


def run_pod(api, status=READY):
    api.pods.create(spec=api.pods.new()["spec"] | {"nodeName": "n1"})
    api.pods.patch(status, "a/status")


def budget(api, allowed, name="a"):
    api.poddisruptionbudgets.create(name)
    status = {
        "observedGeneration": 1,
        "disruptionsAllowed": allowed,
        "currentHealthy": 1 + allowed,
        "desiredHealthy": 1,
    }
    api.poddisruptionbudgets.patch({"status": status}, f"{name}/status")


def evict(api, **params):
    return api.pods.send("create", "a/eviction", EVICTION, **params)


def test_pod_is_bound_once(api, refusal):
    api.pods.create()

    api.pods.send("create", "a/binding", BINDING)

    pod = api.pods.get()
    assert (pod["spec"]["nodeName"], conditions(pod)) == ("n1", {"PodScheduled": "True"})
    assert refusal(api.pods.send, "create", "a/binding", BINDING).message.endswith('already assigned to node "n1"')


def test_eviction_spends_the_budget_and_marks_the_pod(api):
    run_pod(api)
    budget(api, allowed=1)

    evict(api, dryRun="All")
    assert api.poddisruptionbudgets.get()["status"]["disruptionsAllowed"] == 1
    evict(api)

    status, pod = api.poddisruptionbudgets.get()["status"], api.pods.get()
    assert (status["disruptionsAllowed"], list(status["disruptedPods"])) == (0, ["a"])
    assert conditions(pod)["DisruptionTarget"] == "True"
    assert pod["metadata"]["deletionGracePeriodSeconds"] == 30


def test_spent_budget_blocks_eviction(api, refusal):
    run_pod(api)
    budget(api, allowed=0)

    error = refusal(evict, api)

    assert (error.code, error.causes) == (429, [("", "DisruptionBudget")])
    assert "deletionTimestamp" not in api.pods.get()["metadata"]


@pytest.mark.parametrize("phase", ["Pending", "Running"])
def test_pod_that_is_not_ready_is_evicted_for_free(api, phase):
    run_pod(api, {"status": {"phase": phase}})
    budget(api, allowed=0)

    evict(api)

    assert "deletionTimestamp" in api.pods.get()["metadata"]


def test_two_budgets_make_eviction_impossible(api, refusal):
    run_pod(api)
    budget(api, allowed=1)
    budget(api, allowed=1, name="b")

    assert "more than one PodDisruptionBudget" in refusal(evict, api).message


def test_scale_reads_and_writes_replicas(api, refusal):
    api.deployments.create()
    scale = api.deployments.get("a/scale")

    api.deployments.update(scale | {"spec": {"replicas": 3}}, "a/scale")

    deployment = api.deployments.get()
    assert (scale["spec"], scale["status"]) == ({"replicas": 1}, {"replicas": 0, "selector": "app=a"})
    assert (deployment["spec"]["replicas"], deployment["metadata"]["generation"]) == (3, 2)
    assert refusal(api.deployments.update, scale, "a/scale").reason == "Conflict"
    assert refusal(api.deployments.patch, {"spec": {"replicas": -1}}, "a/scale").reason == "Invalid"


def test_custom_resource_scales_by_its_own_paths(api, refusal):
    paths = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}
    pools = api.define("Pool", api.version(subresources={"scale": paths}))
    pools.create(spec={"size": 1}, status={"size": 2})

    assert pools.patch({"spec": {"replicas": 5}}, "a/scale")["status"] == {"replicas": 2}
    assert pools.get()["spec"] == {"size": 5}
    assert refusal(pools.patch, {"spec": {"size": -1}}).causes == [(".spec.size", "FieldValueInvalid")]


def test_token_is_good_for_its_audience_only(api):
    api.serviceaccounts.create()
    token = api.serviceaccounts.send("create", "a/token", {"spec": {"audiences": ["us"]}}).body["status"]["token"]
    reviews = api.resource("authentication.k8s.io/v1", "tokenreviews").but(namespace="")

    def review(audience):
        return reviews.send("create", body={"spec": {"token": token, "audiences": [audience]}}).body["status"]

    assert review("us")["user"]["username"] == f"system:serviceaccount:{api.namespace}:a"
    assert "authenticated" not in review("them")


def test_caller_can_ask_what_it_may_do(api):
    reviews = api.resource("authorization.k8s.io/v1", "selfsubjectaccessreviews").but(namespace="")
    question = {"spec": {"resourceAttributes": {"verb": "get", "resource": "pods"}}}

    assert reviews.send("create", body=question).body["status"]["allowed"] is True


def test_log_needs_a_container_of_the_pod(api, refusal):
    api.pods.create()

    assert refusal(api.pods.get, "a/log", container="x").message == "container x is not valid for pod a"


def test_access_review_gives_a_user_only_the_groups_that_it_names(api):
    reviews = api.resource("authorization.k8s.io/v1", "subjectaccessreviews").but(namespace="")

    def may_discover(user, *groups):
        spec = {"user": user, "groups": groups, "nonResourceAttributes": {"verb": "get", "path": "/apis"}}
        return reviews.send("create", body={"spec": spec}).body["status"]["allowed"]

    assert may_discover("bob", "system:authenticated")
    assert not may_discover("bob")
    assert not may_discover("system:serviceaccount:a:b")
