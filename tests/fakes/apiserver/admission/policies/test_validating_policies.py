"""ValidatingAdmissionPolicies: what they refuse and warn of, and what they must look like themselves."""

import pytest

from kvtest.api.errors import NotSupported

pytestmark = pytest.mark.filterwarnings("ignore::kvtest.KvtestWarning")

VERSION = "admissionregistration.k8s.io/v1"
RULE = {"operations": ["CREATE", "DELETE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
SECRETS = {"apiVersion": "v1", "kind": "Secret"}


@pytest.fixture(autouse=True)
def _served(cluster):
    if cluster.k8s == "1.29":
        pytest.skip("policies are served from 1.30 on")


def resources_of(api):
    return [
        api.resource(VERSION, f"validatingadmission{each}").but(namespace="") for each in ("policies", "policybindings")
    ]


def bind(api, name, policy, binding):
    policies, bindings = resources_of(api)
    here = {"matchLabels": {"kubernetes.io/metadata.name": api.namespace}}
    policies.create(name, spec={"matchConstraints": {"resourceRules": [RULE], "namespaceSelector": here}, **policy})
    bindings.create(name, spec={"policyName": name, "validationActions": ["Deny"], **binding})


def saying(expression, **more):
    return {"validations": [{"expression": expression, **more}]}


@pytest.fixture
def outcomes(api, verdict):
    """Binds each policy to the config maps that carry its label, and tells what becomes of one of each."""

    def run(**cases):
        cases["last"] = (saying("false"), {})
        for name, (policy, binding) in cases.items():
            resources = {"objectSelector": {"matchLabels": {"case": name}}, **binding.get("matchResources", {})}
            bind(api, f"{api.namespace}-{name}", policy, binding | {"matchResources": resources})

        def outcome(name):
            found = verdict(api.configmaps, metadata={"labels": {"case": name}}, data={"size": "3"})
            title = f"ValidatingAdmissionPolicy '{api.namespace}-{name}' with binding '{api.namespace}-{name}'"
            if isinstance(found, str):
                return found.removeprefix(f'configmaps "a" is forbidden: {title} denied request: ')
            return [warning.removeprefix(f"Validation failed for {title}: ") for warning in found]

        api.wait_until(lambda: outcome("last") == "failed expression: false")
        return {name: outcome(name) for name in cases if name != "last"}

    return run


def test_messages_and_actions(api, outcomes, refusal):
    found = outcomes(
        passes=(saying("object.data.size == '3'"), {}),
        forbids=(saying("false", message="no", reason="Forbidden"), {}),
        computed=(saying("false", messageExpression="request.operation + ' in ' + namespaceObject.metadata.name"), {}),
        fallback=(saying("false", messageExpression="'' + object.missing", message="no"), {}),
        warns=(saying("false", message="no"), {"validationActions": ["Warn"]}),
        audits=(saying("false"), {"validationActions": ["Audit"]}),
        excluded=(saying("false"), {"matchResources": {"excludeResourceRules": [RULE | {"resourceNames": ["a"]}]}}),
    )

    assert found == {
        "passes": [],
        "forbids": "no",
        "computed": f"CREATE in {api.namespace}",
        "fallback": "no",
        "warns": ["no"],
        "audits": [],
        "excluded": [],
    }
    errors = [refusal(api.configmaps.create, metadata={"labels": {"case": case}}) for case in ("forbids", "last")]
    assert [(error.code, error.reason) for error in errors] == [(403, "Forbidden"), (422, "Invalid")]


def test_errors_follow_the_failure_policy(outcomes):
    broken, error = "oldObject.data == 1", "expression 'oldObject.data == 1' resulted in error: no such key: data"
    conditions = [{"name": "a", "expression": broken}, {"name": "b", "expression": "has(oldObject.data)"}]

    assert outcomes(
        fails=(saying(broken), {}),
        ignores=(saying(broken) | {"failurePolicy": "Ignore"}, {}),
        condition=(saying("true") | {"matchConditions": conditions[:1]}, {}),
        unmatched=(saying("false") | {"matchConditions": conditions}, {}),
    ) == {"fails": error, "ignores": [], "condition": error, "unmatched": []}


def test_variables_are_evaluated_when_they_are_needed(outcomes):
    sources = {"bad": "object.missing", "size": "object.?data.size", "twice": "int(variables.size.orValue('0')) * 2"}
    variables = {"variables": [{"name": name, "expression": source} for name, source in sources.items()]}

    assert outcomes(
        lazy=(saying("false", messageExpression="'variables.twice is ' + string(variables.twice)") | variables, {}),
        failing=(saying("variables.bad == 1") | variables, {}),
    ) == {
        "lazy": "variables.twice is 6",
        "failing": "expression 'variables.bad == 1' resulted in error: "
        'composited variable "bad" fails to evaluate: no such key: missing',
    }


def test_parameters(api, outcomes):
    for name in "st":
        api.resource("v1", "secrets", "Secret").create(name, {"labels": {"for": "policy"}})
    policy = saying("false", messageExpression="'' + params.metadata.name") | {"paramKind": SECRETS}

    def reference(action="Deny", **which):
        return {"paramRef": {"parameterNotFoundAction": action, **which}}

    found = outcomes(
        named=(policy, reference(name="t")),
        selected=(policy, reference(selector={"matchLabels": {"for": "policy"}}) | {"validationActions": ["Warn"]}),
        allowed=(policy, reference("Allow", name="missing")),
        denied=(policy, reference(name="missing")),
    )

    assert (found["named"], sorted(found["selected"]), found["allowed"]) == ("t", ["s", "t"], [])
    assert found["denied"] == (
        "failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction"
    )


def test_the_authorizer_answers_for_the_caller_and_for_a_service_account(outcomes):
    stranger = "authorizer.serviceAccount('a', 'b').group('').resource('pods').namespace('a').check('get').allowed()"

    assert outcomes(
        caller=(saying("authorizer.requestResource.check('delete').allowed()"), {}),
        stranger=(saying(stranger, message="no"), {}),
    ) == {"caller": [], "stranger": "no"}


def test_a_service_account_that_is_asked_about_is_not_authenticated(outcomes):
    may_read_version = "authorizer.serviceAccount('a', 'b').path('/version').check('get').allowed()"

    assert outcomes(account=(saying(may_read_version, message="no"), {})) == {"account": "no"}


def test_a_job_borrows_its_templates_labels_only_after_admission(api, verdict):
    jobs = api.resource("batch/v1", "jobs", "Job")
    spec = {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "app:1"}]}}}
    rule = {"operations": ["*"], "apiGroups": ["batch"], "apiVersions": ["v1"], "resources": ["jobs", "jobs/status"]}
    here = {"matchLabels": {"kubernetes.io/metadata.name": api.namespace}}
    policy = saying("has(object.metadata.labels)", message="no labels")
    policy["matchConstraints"] = {"resourceRules": [rule], "namespaceSelector": here}
    bind(api, api.namespace, policy, {"validationActions": ["Warn"]})
    api.wait_until(lambda: verdict(jobs, spec=spec))

    created = jobs.send("create", body=jobs.new(spec=spec))
    updated = jobs.send("update", "a/status", jobs.new(spec=spec, status={"active": 1}))

    for reply in (created, updated):
        assert [warning.rpartition(": ")[2] for warning in reply.warnings] == ["no labels"]
        assert reply.body["metadata"]["labels"]["job-name"] == "a"


def test_the_authorizers_reason_is_refused_by_name(server):
    bind(server.api, "a", saying("authorizer.path('/').check('get').reason() == ''") | {"failurePolicy": "Ignore"}, {})

    with pytest.raises(NotSupported, match=r"no reason\(\)"):
        server.api.configmaps.create()


def test_a_variable_that_refers_to_itself_is_an_error(server, verdict):
    variables = [{"name": "a", "expression": "1"}, {"name": "a", "expression": "variables.?a.orValue(0)"}]
    bind(server.api, "a", saying("variables.a == 1") | {"variables": variables}, {})

    assert verdict(server.api.configmaps).endswith("it refers to itself")


def test_a_field_of_a_scalar_is_an_error_even_for_has(server, verdict):
    bind(server.api, "a", saying("!has(object.metadata.name.first)"), {})

    assert "resulted in error" in verdict(server.api.configmaps)


def test_a_policy_is_validated(api, refusal):
    rule = {"operations": ["*", "GET"], "apiGroups": [""], "apiVersions": [""], "resources": ["a/*", "a/b"]}
    spec = {
        "paramKind": {"apiVersion": "a/b/c", "kind": "a b"},
        "matchConstraints": {"resourceRules": [rule]},
        "matchConditions": [{"name": "a", "expression": "variables.a"}],
        "variables": [{"name": "in", "expression": "1"}],
        "validations": [{"expression": "object.spec", "messageExpression": "request.other", "reason": "Gone"}],
        "auditAnnotations": [{"key": "a b", "valueExpression": "1"}],
    }

    error = refusal(resources_of(api)[0].create, spec=spec)

    assert [
        field.removeprefix("spec.").removeprefix("matchConstraints.resourceRules[0].") for field, _ in error.causes
    ] == [
        *("auditAnnotations[0].key", "auditAnnotations[0].valueExpression", "matchConditions[0].expression"),
        *("apiVersions[0]", "operations", "operations[1]", "resources[1]", "paramKind.apiVersion", "paramKind.kind"),
        *(f"validations[0].{key}" for key in ("expression", "messageExpression", "reason")),
        "variables[0].name",
    ]


def test_a_binding_is_validated(api, refusal):
    spec = {"validationActions": ["Deny", "Warn"], "paramRef": {"name": "a", "selector": {}}}

    assert [field.removeprefix("spec.") for field, _ in refusal(resources_of(api)[1].create, spec=spec).causes] == [
        *("paramRef.name", "paramRef.parameterNotFoundAction", "paramRef.selector", "policyName", "validationActions")
    ]
