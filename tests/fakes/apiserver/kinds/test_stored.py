"""What a dry run cannot show: objects as they are read back, and who owns their fields."""

import json

import pytest

from tests.fakes.apiserver.kinds.smallest import smallest


def test_autoscaler_keeps_its_metrics_and_behaviour_through_v1(api):
    v1, v2 = (
        api.resource(f"autoscaling/{v}", "horizontalpodautoscalers", "HorizontalPodAutoscaler") for v in ("v1", "v2")
    )
    metric = {
        "type": "Pods",
        "pods": {"metric": {"name": "m"}, "target": {"type": "AverageValue", "averageValue": "1"}},
    }
    spec = smallest("HorizontalPodAutoscaler", "a")["spec"] | {"metrics": [metric], "behavior": {}}
    before = v2.create(spec=spec)

    carried = v1.patch({"spec": {"maxReplicas": 5}})["metadata"]["annotations"]

    assert json.loads(carried["autoscaling.alpha.kubernetes.io/metrics"])[0]["pods"]["metricName"] == "m"
    assert v2.get()["spec"] == before["spec"] | {"maxReplicas": 5}
    assert "annotations" not in v2.get()["metadata"]


def test_empty_rules_of_a_role_have_an_owner(api):
    role = api.resource("rbac.authorization.k8s.io/v1", "roles", "Role").create(rules=[])

    assert (role["rules"], role["metadata"]["managedFields"][0]["fieldsV1"]) == (None, {"f:rules": {}})


def test_key_of_an_owned_item_is_escaped_as_go_does_it(api):
    pod = api.pods.create(spec=api.pods.new()["spec"] | {"imagePullSecrets": [{"name": "<&>"}]})

    owned = pod["metadata"]["managedFields"][0]["fieldsV1"]["f:spec"]["f:imagePullSecrets"]
    assert 'k:{"name":"\\u003c\\u0026\\u003e"}' in owned


@pytest.mark.parametrize(
    ("approval", "reason", "message"),
    [
        ("unapproved, a test", "UnapprovedAnnotation", 'not approved: "unapproved, a test"'),
        ("https://a.example/1", "ApprovedAnnotation", "approved in https://a.example/1"),
    ],
)
def test_crd_in_a_protected_group_has_its_approval_judged(cluster, api, approval, reason, message):
    group = f"{cluster.namespace}.k8s.io"
    spec, name = smallest("CustomResourceDefinition", "")["spec"] | {"group": group}, f"things.{group}"
    api.crds.create(name, {"annotations": {"api-approved.kubernetes.io": approval}}, spec=spec)

    def verdict():
        conditions = api.crds.get(name)["status"]["conditions"] or ()
        return [(each["reason"], each["message"]) for each in conditions if "Approval" in each["type"]]

    assert cluster.wait_until(verdict) == [(reason, message)]
    api.crds.delete(name)
