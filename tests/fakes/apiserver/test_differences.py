"""Where the fake knowingly differs from a real server. docs/differences.md names each of these tests.

A test that uses `either` holds both of the page's columns: it expects one answer of the fake, and the other of a real
server.
"""

import json
import re
from pathlib import Path

import pytest

from kvtest.api.errors import ApiError, NotSupported
from kvtest.api.wire import Caller

ROOT = Path(__file__).parents[3]
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"


@pytest.fixture
def configmaps(cluster):
    return f"/api/v1/namespaces/{cluster.namespace}/configmaps"


@pytest.fixture
def widgets(cluster, api):
    """A custom resource in a group of the test's own."""
    group = f"{cluster.namespace}.example"
    yield api.define("Widget", group=group)
    api.crds.delete(f"widgets.{group}")


def code_of(call, *args, **params):
    try:
        return call(*args, **params).code
    except ApiError as error:
        return error.code


def test_page_and_tests_name_each_other():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs/differences.md").read_text()))
    sources = {path: set(re.findall(r"def (test_\w+)", path.read_text())) for path in ROOT.glob("tests/**/test_*.py")}

    assert named <= set().union(*sources.values())
    assert sources[Path(__file__)] - named == {"test_page_and_tests_name_each_other"}


def test_proxies_are_refused(server):
    with pytest.raises(NotSupported, match="pods/proxy"):
        server.api.pods.get("a/proxy")
    assert server.http("POST", "/api/v1/namespaces/default/pods/a/proxy").code == 501


@pytest.mark.parametrize("path", ["/metrics", "/logs/", "/debug/pprof", "/openid/v1/jwks"])
def test_operational_endpoints_are_refused(server, path):
    assert server.http("GET", path).code == 501


def test_conversion_webhooks_out_of_reach_are_refused(server):
    webhook = {"conversionReviewVersions": ["v1"], "clientConfig": {"service": {"namespace": "default", "name": "s"}}}
    spec = {
        "group": "a.example",
        "scope": "Namespaced",
        "names": {"kind": "Thing", "plural": "things"},
        "versions": [server.api.version("v1"), server.api.version("v2", storage=False)],
        "conversion": {"strategy": "Webhook", "webhook": webhook},
    }

    server.api.crds.create("things.a.example", spec=spec)
    server.api.resource("a.example/v1", "things", "Thing").create()
    with pytest.raises(NotSupported, match="conversion webhook"):
        server.api.resource("a.example/v2", "things").get()


def test_rules_of_a_restricted_caller_are_not_listed(server):
    server.authorizer = lambda request: None
    reviews = server.api.resource("authorization.k8s.io/v1", "selfsubjectrulesreviews")

    with pytest.raises(NotSupported, match="SelfSubjectAccessReview"):
        reviews.but(namespace="", caller=Caller("bob", groups=())).send("create", body={"spec": {"namespace": "a"}})


def test_printer_columns_know_part_of_jsonpath(server):
    column = {"name": "Any", "type": "string", "jsonPath": ".spec..size"}
    server.api.define("Widget", server.api.version(additionalPrinterColumns=[column])).create()

    reply = server.http(
        "GET", "/apis/tests.kvtest.example/v1/widgets", accept="application/json;as=Table;v=v1;g=meta.k8s.io"
    )

    assert reply.code == 501
    assert ".spec..size" in json.loads(reply.body)["message"]


@pytest.mark.parametrize("plural", ["flowschemas", "prioritylevelconfigurations"])
def test_what_is_not_enforced_warns(server, plural):
    resource = server.api.resource("flowcontrol.apiserver.k8s.io/v1", plural).but(namespace="")

    [warning] = resource.send("create", body=resource.new()).warnings

    assert "does not enforce it" in warning


def test_crd_is_served_at_once(cluster, api, either):
    group = f"{cluster.namespace}.example"
    names = {"kind": "Widget", "plural": "widgets"}
    spec = {"group": group, "scope": "Namespaced", "names": names, "versions": [api.version()]}
    api.crds.create(f"widgets.{group}", spec=spec)
    widgets = api.resource(f"{group}/v1", "widgets")

    assert either(fake=lambda probe: probe(), real=cluster.wait_until)(lambda: api.serves(widgets))
    api.crds.delete(f"widgets.{group}")


def test_schema_change_prunes_stored_objects_for_good(cluster, api, widgets, either):
    widgets.create(spec={"size": 1})

    def redefine(version, *, keeps_size):
        api.crds.patch({"spec": {"versions": [version]}}, f"widgets.{cluster.namespace}.example")
        probe = widgets.new("b", spec={"size": 1})
        cluster.wait_until(
            lambda: (
                bool(widgets.send("create", body=probe, dryRun="All", fieldValidation="Ignore").body["spec"])
                == keeps_size
            )
        )

    redefine(api.version(spec={"type": "object"}), keeps_size=False)
    assert widgets.get()["spec"] == {}
    redefine(api.version(), keeps_size=True)
    assert widgets.get()["spec"] == either(fake={}, real={"size": 1})


@pytest.mark.parametrize(
    "path",
    [
        "/api/v1/namespaces/kube-system/configmaps",
        "/apis/apiregistration.k8s.io/v1/apiservices",
        "/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas",
        "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases",
    ],
)
def test_server_keeps_no_objects_about_itself(http, either, path):
    assert bool(json.loads(http("GET", path).body)["items"]) == either(fake=False, real=True)


def test_replies_are_never_protobuf(http, configmaps, either):
    reply = http("GET", configmaps, accept="application/vnd.kubernetes.protobuf")

    assert reply.body.startswith(either(fake=b"{", real=b"k8s\0"))


def test_errors_are_always_json(http, configmaps, either):
    assert http("GET", f"{configmaps}/a", accept="application/yaml").body.startswith(
        either(fake=b"{", real=b"apiVersion:")
    )


def test_nesting_is_limited(http, widgets, either):
    def create(depth):
        start = f'{{"apiVersion": "{widgets.api_version}", "kind": "Widget", "metadata": {{"name": "a"}}, "spec": '
        body = start + '{"a": ' + "[" * (depth - 2) + "]" * (depth - 2) + "}}"
        return http("POST", f"{widgets.request('list').path}?dryRun=All", body.encode()).code

    assert [create(depth) for depth in (200, 201, 10_001)] == [201, either(fake=400, real=201), 400]


def test_objects_too_large_for_etcd_are_stored(widgets, either):
    assert code_of(widgets.send, "create", body=widgets.new(spec={"pad": "x" * 2_500_000})) == either(
        fake=201, real=500
    )


def test_malformed_delete_options_are_a_bad_request(api, http, configmaps, either):
    api.configmaps.create()

    assert http("DELETE", f"{configmaps}/a", b"{").code == either(fake=400, real=500)


def test_each_cause_is_listed_once(api, refusal, either):
    api.configmaps.create()

    assert len(refusal(api.configmaps.patch, {"metadata": {"uid": "x"}}).details["causes"]) == either(fake=1, real=2)


def test_old_servers_show_structs_as_json(cluster, api, refusal, either):
    owner = {"apiVersion": "v1", "kind": "Event", "name": "e", "uid": "1"}

    error = refusal(api.configmaps.create, metadata={"ownerReferences": [owner]})

    as_json = 'Invalid value: {"apiVersion":"v1"'
    assert either(fake=as_json, real=as_json if cluster.k8s >= "1.34" else "v1.OwnerReference{") in error.message


def test_scale_conflicts_name_the_parent_version(api, refusal, either):
    api.deployments.create()
    scale = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "a"}, "spec": {"replicas": 2}}

    error = refusal(api.deployments.patch, scale, "a/scale", "apply", fieldManager="m")

    assert either(fake="using apps/v1", real="using autoscaling/v1") in error.message


def test_following_a_log_ends_at_once_with_no_kubelet(server):
    pod = server.api.pods.create(spec=server.api.pods.new()["spec"] | {"nodeName": "n1"})
    server.logs.append(pod, "main", "so far")

    assert server.http("GET", "/api/v1/namespaces/default/pods/a/log?follow=true").body == b"so far\n"


def test_reviews_have_no_managed_fields(api, either):
    reviews = api.resource("authentication.k8s.io/v1", "tokenreviews").but(namespace="")

    metadata = reviews.send("create", body={"spec": {"token": "x"}}).body["metadata"]

    assert ("managedFields" in metadata) == either(fake=False, real=True)


def test_reviewed_token_has_no_credential_id(cluster, api, either):
    api.serviceaccounts.create()
    request = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}}
    token = api.serviceaccounts.send("create", "a/token", request).body["status"]["token"]
    reviews = api.resource("authentication.k8s.io/v1", "tokenreviews").but(namespace="")

    user = reviews.send("create", body={"spec": {"token": token}}).body["status"]["user"]

    assert ("extra" in user) == either(fake=False, real=cluster.k8s >= "1.30")


@pytest.mark.filterwarnings("ignore::kvtest.KvtestWarning")
def test_kinds_that_are_merely_stored_are_checked_lightly(api, either):
    schemas = api.resource("flowcontrol.apiserver.k8s.io/v1", "flowschemas", "FlowSchema").but(namespace="")
    schema = schemas.new(spec={"matchingPrecedence": -1, "priorityLevelConfiguration": {"name": "a"}})

    assert code_of(schemas.send, "create", body=schema, dryRun="All") == either(fake=201, real=422)


def test_tolerations_in_an_annotation_are_not_checked(api, either):
    pod = api.pods.new(metadata={"annotations": {"scheduler.alpha.kubernetes.io/tolerations": "nonsense"}})

    assert code_of(api.pods.send, "create", body=pod) == either(fake=201, real=422)


@pytest.mark.kvtest_min_k8s("1.32")
def test_index_of_a_job_may_both_fail_and_complete(api, either):
    jobs = api.resource("batch/v1", "jobs", "Job")
    template = {"spec": api.pods.new()["spec"] | {"restartPolicy": "Never"}}
    jobs.create(spec={"completionMode": "Indexed", "completions": 2, "backoffLimitPerIndex": 1, "template": template})

    status = {"status": {"completedIndexes": "0", "failedIndexes": "0"}}
    assert code_of(jobs.send, "patch", "a/status", status) == either(fake=200, real=422)


@pytest.mark.filterwarnings("ignore::kvtest.KvtestWarning")
def test_rarer_warnings_are_not_given(cluster, api, either):
    secrets, services = api.resource("v1", "secrets", "Secret"), api.resource("v1", "services", "Service")
    blocks = {"tls.crt": "CERTIFICATE", "tls.key": "PRIVATE KEY"}
    pair = {key: f"-----BEGIN {label}-----\nYQ==\n-----END {label}-----\n" for key, label in blocks.items()}
    service = services.new(spec={"ports": [{"port": 80}], "externalIPs": ["010.0.0.1"]})

    assert len(secrets.send("create", body=secrets.new(type="kubernetes.io/tls", stringData=pair)).warnings) == either(
        fake=0, real=1
    )
    assert bool(services.send("create", body=service).warnings) == either(fake=cluster.k8s >= "1.33", real=True)


def test_empty_list_has_no_owner(api, either):
    piece = api.resource("discovery.k8s.io/v1", "endpointslices", "EndpointSlice").create(
        addressType="IPv4", endpoints=[]
    )

    assert ("f:endpoints" in piece["metadata"]["managedFields"][0]["fieldsV1"]) == either(fake=False, real=True)


def test_refused_change_of_spec_has_no_diff(api, refusal, either):
    api.pods.create()

    after_the_rule = refusal(api.pods.patch, {"spec": {"nodeName": "n1"}}).message.partition("previously negative)")[2]

    assert ("NodeName" in after_the_rule) == either(fake=False, real=True)


def test_wrong_type_in_a_patch_is_worded_as_in_a_body(api, refusal, either):
    api.pods.create()

    error = refusal(api.pods.patch, {"spec": {"nodeName": 1}}, "a", "strategic")

    assert either(fake="cannot unmarshal number", real="cannot convert int64 to string") in error.message


def test_old_servers_use_the_newest_words(cluster, api, refusal, either):
    nodes = api.resource("v1", "nodes", "Node").but(namespace="")

    error = refusal(nodes.create, spec={"podCIDR": "nonsense"})

    assert ("must be a valid CIDR value" in error.message) == either(fake=True, real=cluster.k8s >= "1.30")


def test_empty_map_in_a_message_is_null(api, refusal, either):
    spec = api.deployments.new()["spec"]

    error = refusal(api.deployments.create, spec=spec | {"template": spec["template"] | {"metadata": {"labels": {}}}})

    assert ("null" in error.message) == either(fake=True, real=False)


def test_event_without_a_name_is_told_so_too(api, refusal, either):
    event = {"metadata": {}, "involvedObject": {"namespace": "elsewhere"}}

    assert len(refusal(api.events.send, "create", body=event).causes) == either(fake=2, real=1)


def test_write_that_changes_nothing_keeps_the_version(api, either):
    claims = api.resource("v1", "persistentvolumeclaims", "PersistentVolumeClaim")
    claim = claims.create(spec=CLAIM)

    assert (claims.update(claim) == claim) == either(fake=True, real=False)


def test_status_write_does_not_create_a_service(api, either):
    services = api.resource("v1", "services", "Service")

    service = services.new(spec={"ports": [{"port": 80}]})
    assert code_of(services.send, "update", "a/status", service, dryRun="All") == either(fake=404, real=201)


def test_expiring_watch_always_gets_a_bookmark(server):
    query = f"watch=true&allowWatchBookmarks=true&resourceVersion={server.revision}"
    stream = server.http("GET", f"/api/v1/configmaps?{query}")

    stream.expire()

    assert json.loads(stream.read())["type"] == "BOOKMARK"


@pytest.mark.parametrize("number", ["1e999", "9" * 5000], ids=["exponent", "digits"])
def test_enormous_numbers_are_refused_anywhere(api, http, configmaps, either, number):
    body = f'{{"metadata": {{"name": "a"}}, "unknown": {number}}}'
    claims = api.resource("v1", "persistentvolumeclaims", "PersistentVolumeClaim")
    claim = claims.new(spec=CLAIM | {"resources": {"requests": {"storage": "1e9999"}}})

    assert http("POST", configmaps, body.encode()).code == either(fake=400, real=201)
    assert code_of(claims.send, "create", body=claim, dryRun="All") == either(fake=400, real=201)


def test_openapi_leaves_out_watch_and_discovery_paths(http, either):
    paths = json.loads(http("GET", "/openapi/v3/apis/policy/v1").body)["paths"]

    assert "/apis/policy/v1/poddisruptionbudgets" in paths
    extras = {"/apis/policy/v1/", "/apis/policy/v1/watch/poddisruptionbudgets"}
    assert extras & set(paths) == either(fake=set(), real=extras)


def test_built_in_kinds_have_no_descriptions(http, either):
    schemas = json.loads(http("GET", "/openapi/v3/apis/policy/v1").body)["components"]["schemas"]

    assert ("description" in schemas["io.k8s.api.policy.v1.PodDisruptionBudget"]) == either(fake=False, real=True)


def test_built_in_columns_have_no_descriptions(http, configmaps, either):
    table = json.loads(http("GET", configmaps, accept=TABLE).body)

    assert {bool(column["description"]) for column in table["columnDefinitions"]} == {either(fake=False, real=True)}


def test_every_unacceptable_form_is_worded_alike(http, configmaps, either):
    reply = http("GET", configmaps, accept="text/html")

    assert reply.code == 406
    assert (b"only the following media types are accepted" in reply.body) == either(fake=True, real=False)


def test_duplicate_is_the_last_cause_of_its_item(api, refusal, either):
    ports = [{"name": "p", "containerPort": 80}, {"name": "p", "containerPort": 70000}]

    error = refusal(api.pods.create, spec={"containers": [{"name": "a", "image": "a", "ports": ports}]})

    assert error.details["causes"][either(fake=-1, real=0)]["reason"] == "FieldValueDuplicate"


def test_scaling_to_the_same_count_changes_nothing(api, either):
    deployment = api.deployments.create()
    api.deployments.patch({"spec": {"replicas": 1}}, "a/scale")

    assert (api.deployments.get() == deployment) == either(fake=True, real=False)


def test_number_applied_as_a_time_fails_in_other_words(api, refusal, either):
    error = refusal(api.leases.apply, "one", spec={"renewTime": 1})

    assert error.code == 500
    assert either(fake="expected string", real="cannot unmarshal number") in error.message


@pytest.mark.filterwarnings("ignore:.*the server ignored:kvtest.KvtestWarning")
def test_time_of_an_apply_that_changes_nothing_is_not_kept(api, either):
    pod = api.pods.create()
    earlier = {**pod["metadata"]["managedFields"][0], "manager": "early", "operation": "Apply"}
    api.pods.patch({"metadata": {"managedFields": [earlier | {"time": "2020-01-02T03:04:05Z"}]}})

    def is_stamped(**sections):
        entries = api.pods.apply("late", **sections)["metadata"]["managedFields"]
        return any("time" in entry for entry in entries if entry["manager"] == "late")

    assert not is_stamped()
    assert is_stamped(status={"message": "ignored"}) == either(fake=False, real=True)


def test_cel_syntax_error_has_other_words(api, refusal, either):
    rules = {"type": "object", "x-kubernetes-validations": [{"rule": "Bad Value!"}]}

    error = refusal(api.define, "Garbled", api.version(spec=rules))

    assert "Syntax error" in error.message
    assert ("mismatched input 'Value'" in error.message) == either(fake=False, real=True)
