"""Run by test_availability.py, in a process that cannot import the CEL runtime."""

import pytest
from kubernetes.client import ApiException, ApiextensionsV1Api

from kvtest.api.errors import NotSupported
from kvtest.schema import catalog, custom_type

RULED = "{type: object, x-validations: [{rule: '1 < 2'}]}"
REFUSAL = "the CEL expression '1 < 2' needs cel-expr-python, which is not installed"
EVERYTHING = {"operations": ["*"], "apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"]}


def admission(kind, **fields):
    return {"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "a"}, **fields}


def test_a_crd_with_a_rule_is_refused(cluster, widgets):
    with pytest.raises(NotSupported, match=REFUSAL):
        widgets.define(RULED)
    with pytest.raises(ApiException, match=REFUSAL):
        ApiextensionsV1Api(cluster.api_client).create_custom_resource_definition(widgets.definition(RULED))


def test_no_object_gets_past_a_rule():
    schema = {"type": "object", "x-kubernetes-validations": [{"rule": "1 < 2"}]}
    with pytest.raises(NotSupported, match=REFUSAL):
        custom_type(catalog("1.34"), schema).validate({"apiVersion": "a.io/v1", "kind": "A", "metadata": {"name": "a"}})


def test_a_policy_is_refused_though_it_ignores_failures(cluster):
    spec = {"failurePolicy": "Ignore", "matchConstraints": {"resourceRules": [EVERYTHING]}}
    with pytest.raises(NotSupported, match=REFUSAL):
        cluster.create(admission("ValidatingAdmissionPolicy", spec=spec | {"validations": [{"expression": "1 < 2"}]}))


def test_a_webhooks_match_condition_is_refused(cluster):
    webhook = {
        "name": "a.example.com",
        "clientConfig": {"service": {"namespace": "default", "name": "a"}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "matchConditions": [{"name": "a", "expression": "1 < 2"}],
    }
    with pytest.raises(NotSupported, match=REFUSAL):
        cluster.create(admission("ValidatingWebhookConfiguration", webhooks=[webhook]))


def test_a_crd_without_rules_is_enforced(widgets):
    widgets.define("{type: object, properties: {size: {type: integer, minimum: 1}}}")
    assert len(widgets.problems(widgets.create, {"size": 0})) == 1
