"""Which requests a webhook is asked about, and what it is told."""

import pytest

DENY = {"allowed": False}


def labelled(**labels):
    return {"labels": labels}


def test_rules_choose_by_operation_group_version_resource_and_scope(api, hooks):
    rules = {
        "exact": {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"]},
        "update": {"operations": ["UPDATE"]},
        "apps": {"apiGroups": ["apps"]},
        "v2": {"apiVersions": ["v2"]},
        "any": {"apiGroups": [""], "resources": ["*"]},
        "all": {"apiGroups": [""], "resources": ["*/*"]},
        "statuses": {"resources": ["*/status"]},
        "below": {"resources": ["pods/*"]},
        "namespaced": {"scope": "Namespaced"},
        "cluster": {"scope": "Cluster"},
    }
    hooks.install("mutating", *(hooks.webhook(name, on="pods", rule=rule) for name, rule in rules.items()))

    api.pods.create()
    assert hooks.take_called() == ["exact", "any", "all", "below", "namespaced"]
    api.pods.patch({"status": {"message": "hello"}}, "a/status")
    assert hooks.take_called() == ["all", "statuses", "below"]
    api.pods.get()
    assert hooks.take_called() == []


def test_an_object_selector_may_match_the_old_object_or_the_new(api, hooks):
    hooks.validating(objectSelector={"matchLabels": {"watched": "yes"}})

    api.configmaps.create()
    for value in ("yes", "no", "still-no"):
        api.configmaps.patch({"metadata": labelled(watched=value)})

    assert [each["object"]["metadata"]["labels"]["watched"] for each in hooks.requests] == ["yes", "no"]


def test_a_namespace_is_selected_by_its_own_labels_and_other_cluster_objects_always(api, hooks):
    selector = {"matchLabels": {"team": "a"}}
    rule = {"resources": ["namespaces", "priorityclasses", "configmaps"], "operations": ["CREATE"]}
    hooks.validating(rule=rule, namespaceSelector=selector)

    api.configmaps.create()
    api.namespaces.create("plain")
    api.namespaces.create("team-a", labelled(team="a"))
    api.resource("scheduling.k8s.io/v1", "priorityclasses", "PriorityClass").but(namespace="").create("p", value=1)

    assert [(each["name"], each.get("namespace")) for each in hooks.requests] == [("team-a", "team-a"), ("p", None)]


def test_match_conditions_must_all_hold_and_one_that_fails_follows_the_policy(api, hooks, refusal):
    conditions = [
        {"name": "size", "expression": "object.data.size == 'big'"},
        {"name": "name", "expression": "request.name != 'spared' && oldObject == null"},
    ]
    hooks.install(
        "validating",
        hooks.webhook("lax", matchConditions=conditions, failurePolicy="Ignore"),
        hooks.webhook("strict", matchConditions=conditions),
    )

    api.configmaps.create("small", data={"size": "small"})
    api.configmaps.create("spared")
    error = refusal(api.configmaps.create, "empty")
    assert hooks.called == []
    api.configmaps.create("big", data={"size": "big"})

    assert sorted(hooks.called) == ["lax", "strict"]
    assert (error.code, error.message) == (
        403,
        """configmaps "empty" is forbidden: expression 'object.data.size == 'big'' resulted in error: """
        "no such key: data",
    )


def test_an_equivalent_version_is_converted_there_and_back(api, hooks):
    only_v2 = {"on": "horizontalpodautoscalers", "rule": {"apiVersions": ["v2"]}}
    raise_target = hooks.add("/spec/metrics/0/resource/target/averageUtilization", 70)
    hooks.install(
        "mutating",
        hooks.webhook("exact", matchPolicy="Exact", **only_v2),
        hooks.webhook("equivalent", raise_target, **only_v2),
    )
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}, "maxReplicas": 3}
    autoscalers = api.resource("autoscaling/v1", "horizontalpodautoscalers", "HorizontalPodAutoscaler")

    created = autoscalers.create(spec=spec | {"targetCPUUtilizationPercentage": 50})

    [request] = hooks.requests
    assert created["spec"]["targetCPUUtilizationPercentage"] == 70
    assert [request[key]["version"] for key in ("kind", "resource")] == ["v2", "v2"]
    assert [request[key]["version"] for key in ("requestKind", "requestResource")] == ["v1", "v1"]


def test_no_webhook_guards_the_configurations(api, hooks):
    everything = {"apiGroups": ["admissionregistration.k8s.io"], "resources": ["*"]}
    configuration = hooks.validating(lambda _: DENY, rule=everything, namespaceSelector={})

    hooks.configurations("mutating").create()
    hooks.configurations("validating").delete(configuration["metadata"]["name"])

    assert hooks.called == []


@pytest.mark.parametrize("version", ["v1", "v1beta1"])
def test_the_review_has_every_field(api, hooks, version):
    hooks.validating(admissionReviewVersions=["v9", version], sideEffects="NoneOnDryRun")
    old = api.configmaps.create()

    api.configmaps.patch({"data": {"a": "b"}}, dryRun="All", fieldManager="me", fieldValidation="Strict")

    _, review, call = hooks.calls[-1]
    request = review.pop("request")
    kind, resource = {"group": "", "version": "v1", "kind": "ConfigMap"}, {"group": "", "version": "v1"}
    assert review == {"apiVersion": f"admission.k8s.io/{version}", "kind": "AdmissionReview"}
    assert call.target == "/check?timeout=10s"
    assert request.pop("uid") != hooks.calls[0][1]["request"]["uid"]
    assert request.pop("object")["data"] == {"a": "b"}
    assert request == {
        "kind": kind,
        "requestKind": kind,
        "resource": resource | {"resource": "configmaps"},
        "requestResource": resource | {"resource": "configmaps"},
        "name": "a",
        "namespace": api.namespace,
        "operation": "UPDATE",
        "userInfo": {"username": "test", "groups": ["system:masters", "system:authenticated"]},
        "oldObject": old,
        "dryRun": True,
        "options": {
            "apiVersion": "meta.k8s.io/v1",
            "kind": "UpdateOptions",
            "dryRun": ["All"],
            "fieldManager": "me",
            "fieldValidation": "Strict",
        },
    }
    assert api.configmaps.get() == old


def test_only_a_validating_webhook_learns_a_generated_name(api, hooks):
    hooks.mutating()
    hooks.validating()

    created = api.configmaps.create("", {"generateName": "a-"})

    assert [each.get("name") for each in hooks.requests] == [None, created["metadata"]["name"]]


def test_an_apply_is_a_create_or_an_update(api, hooks):
    hooks.validating()

    api.configmaps.apply("me", data={"a": "1"})
    api.configmaps.apply("me", data={"a": "2"})

    seen = [(each["operation"], each["options"]["kind"]) for each in hooks.requests]
    assert seen == [("CREATE", "CreateOptions"), ("UPDATE", "UpdateOptions")]


def test_deletes_come_with_the_old_object_and_a_collection_one_by_one(api, hooks, refusal):
    def spare_c(request):
        return DENY if request["oldObject"]["metadata"]["name"] == "c" else {}

    for name in "abc":
        api.configmaps.create(name)
    hooks.validating(spare_c, rule={"operations": ["DELETE"]})

    assert refusal(api.configmaps.delete, preconditions={"uid": "another"}).code == 409
    api.configmaps.delete(propagationPolicy="Background")
    assert refusal(api.configmaps.send, "deletecollection").code == 400

    assert [(each.get("name"), each["object"]) for each in hooks.requests] == [("a", None), (None, None), (None, None)]
    assert hooks.requests[0]["options"]["propagationPolicy"] == "Background"
    assert api.configmaps.names() == ["c"]


def test_a_delete_that_leaves_a_grace_period_running_is_not_reviewed(api, hooks):
    api.pods.create(spec={**api.pods.template["spec"], "nodeName": "node"})
    hooks.validating(on="pods")

    api.pods.delete()
    api.pods.delete()
    api.pods.delete(gracePeriodSeconds=0)

    assert [each["options"]["gracePeriodSeconds"] for each in hooks.requests[:2]] == [30, 0]


def test_subresources_are_reviewed_as_their_own_kinds(api, hooks):
    api.pods.create()
    api.deployments.create()
    hooks.mutating(hooks.add("/spec/replicas", 5), on="deployments/scale")
    hooks.validating(rule={"resources": ["pods/*", "deployments/*"]})

    api.deployments.patch({"spec": {"replicas": 2}}, "a/scale")
    api.pods.send("create", "a/binding", {"metadata": {"name": "a"}, "target": {"name": "node"}})
    api.pods.send("create", "a/eviction", {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "a"}})

    assert api.deployments.get()["spec"]["replicas"] == 5
    assert [(each["subResource"], each["kind"]["group"], each["object"]["kind"]) for each in hooks.requests] == [
        ("scale", "autoscaling", "Scale"),
        ("scale", "autoscaling", "Scale"),
        ("binding", "", "Binding"),
        ("eviction", "policy", "Eviction"),
    ]


def test_a_review_that_is_never_stored_is_admitted_too(api, hooks, refusal):
    hooks.validating(lambda _: DENY, on="selfsubjectreviews")
    reviews = api.resource("authentication.k8s.io/v1", "selfsubjectreviews").but(namespace="")

    assert "denied the request" in refusal(reviews.send, "create", body={}).message
