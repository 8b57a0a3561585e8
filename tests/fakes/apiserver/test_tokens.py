import pytest
import yaml

EXTRA = "authentication.kubernetes.io/"


@pytest.fixture
def review(api):
    reviews = api.resource("authentication.k8s.io/v1", "tokenreviews").but(namespace="")
    return lambda **spec: reviews.send("create", body={"spec": spec}).body["status"]


def issue(api, **spec):
    api.serviceaccounts.create()
    request = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": spec}
    return api.serviceaccounts.send("create", "a/token", request).body["status"]["token"]


def test_review_knows_the_token_of_the_kubeconfig(cluster, review):
    user = yaml.safe_load(cluster.kubeconfig.read_text())["users"][0]["user"]
    if "token" not in user:
        pytest.skip("needs a kubeconfig with a token")

    status = review(token=user["token"])

    assert status["authenticated"]
    assert status["user"]["groups"] == ["system:masters", "system:authenticated"]
    assert "authenticated" not in review(token=user["token"], audiences=["other"])


def test_review_names_the_audiences_that_do_not_match(api, review):
    status = review(token=issue(api, audiences=["a"]), audiences=["b"])

    assert 'token audiences ["a"] is invalid for the target audiences ["b"]' in status["error"]


def test_review_names_the_pod_that_a_token_is_bound_to(api, review):
    pod = api.pods.create(spec=api.pods.new()["spec"] | {"serviceAccountName": "a"})

    extra = review(token=issue(api, boundObjectRef={"apiVersion": "v1", "kind": "Pod", "name": "a"}))["user"]["extra"]

    assert (extra[f"{EXTRA}pod-name"], extra[f"{EXTRA}pod-uid"]) == (["a"], [pod["metadata"]["uid"]])
