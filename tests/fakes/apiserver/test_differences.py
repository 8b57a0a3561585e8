"""Where the fake knowingly differs from a real server. docs/differences.md names each of these tests."""

import json
import re
from pathlib import Path

import pytest

from kvtest.api.errors import NotSupported
from kvtest.api.wire import Caller

ROOT = Path(__file__).parents[3]
CONFIGMAPS = "/api/v1/namespaces/default/configmaps"


def test_page_and_tests_name_each_other():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs/differences.md").read_text()))
    sources = {path: set(re.findall(r"def (test_\w+)", path.read_text())) for path in ROOT.glob("tests/**/test_*.py")}

    assert named <= set().union(*sources.values())
    assert sources[Path(__file__)] - named == {"test_page_and_tests_name_each_other"}


@pytest.mark.parametrize("subresource", ["exec", "attach", "portforward", "proxy"])
def test_connections_to_containers_are_refused(server, subresource):
    with pytest.raises(NotSupported, match=f"pods/{subresource}"):
        server.api.pods.get(f"a/{subresource}")
    assert server.http("POST", f"/api/v1/namespaces/default/pods/a/{subresource}").code == 501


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


def test_crd_is_served_at_once(server):
    server.api.define("Widget")

    assert "tests.kvtest.example/v1" in server.api_versions()


def test_schema_change_prunes_stored_objects_for_good(server):
    widgets = server.api.define("Widget")
    widgets.create(spec={"size": 1})

    for version in (server.api.version(spec={"type": "object"}), server.api.version()):
        server.api.crds.patch({"spec": {"versions": [version]}}, "widgets.tests.kvtest.example")

    assert widgets.get()["spec"] == {}


def test_server_keeps_no_objects_about_itself(server):
    own = [
        ("v1", "endpoints"),
        ("v1", "configmaps"),
        ("v1", "componentstatuses"),
        ("apiregistration.k8s.io/v1", "apiservices"),
        ("flowcontrol.apiserver.k8s.io/v1", "flowschemas"),
        ("coordination.k8s.io/v1", "leases"),
    ]

    assert [server.objects(*resource) for resource in own] == [[]] * len(own)


def test_replies_are_never_protobuf(server):
    reply = server.http("GET", CONFIGMAPS, accept="application/vnd.kubernetes.protobuf")

    assert json.loads(reply.body)["kind"] == "ConfigMapList"


def test_errors_are_always_json(server):
    assert json.loads(server.http("GET", f"{CONFIGMAPS}/a", accept="application/yaml").body)["code"] == 404


def test_nesting_is_limited(server):
    server.api.define("Widget")

    def create(depth):
        start = '{"apiVersion": "tests.kvtest.example/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": '
        body = start + '{"a": ' * (depth - 1) + "1" + "}" * depth
        return server.http("POST", "/apis/tests.kvtest.example/v1/namespaces/default/widgets", body.encode()).code

    assert (create(201), create(200)) == (400, 201)


def test_objects_too_large_for_etcd_are_stored(server):
    assert len(server.api.define("Widget").create(spec={"pad": "x" * 2_500_000})["spec"]["pad"]) == 2_500_000


def test_malformed_delete_options_are_a_bad_request(server):
    server.api.configmaps.create()

    assert server.http("DELETE", f"{CONFIGMAPS}/a", b"{").code == 400


def test_each_cause_is_listed_once(server, refusal):
    server.api.configmaps.create()

    assert len(refusal(server.api.configmaps.patch, {"metadata": {"uid": "x"}}).details["causes"]) == 1


def test_old_servers_show_structs_as_json(new_server, refusal):
    owner = {"apiVersion": "v1", "kind": "Event", "name": "e", "uid": "1"}

    error = refusal(new_server("1.29").api.configmaps.create, metadata={"ownerReferences": [owner]})

    assert 'Invalid value: {"apiVersion":"v1"' in error.message


def test_scale_conflicts_name_the_parent_version(server, refusal):
    server.api.deployments.create()
    scale = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "a"}, "spec": {"replicas": 2}}

    assert "using apps/v1" in refusal(server.api.deployments.patch, scale, "a/scale", "apply", fieldManager="m").message


def test_following_a_log_ends_at_once(server):
    pod = server.api.pods.create(spec=server.api.pods.new()["spec"] | {"nodeName": "n1"})
    server.logs.append(pod, "main", "so far")

    assert server.http("GET", "/api/v1/namespaces/default/pods/a/log?follow=true").body == b"so far\n"


def test_reviews_have_no_managed_fields(server):
    reviews = server.api.resource("authentication.k8s.io/v1", "tokenreviews").but(namespace="")

    assert "managedFields" not in reviews.send("create", body={"spec": {"token": "x"}}).body["metadata"]


def test_kinds_that_are_merely_stored_are_checked_lightly(server):
    schemas = server.api.resource("flowcontrol.apiserver.k8s.io/v1", "flowschemas", "FlowSchema").but(namespace="")

    assert schemas.create(spec={"matchingPrecedence": -1})["spec"]["matchingPrecedence"] == -1


def test_rarer_warnings_are_not_given(server):
    secrets = server.api.resource("v1", "secrets", "Secret")
    blocks = {"tls.crt": "CERTIFICATE", "tls.key": "PRIVATE KEY"}
    pair = {key: f"-----BEGIN {label}-----\nYQ==\n-----END {label}-----\n" for key, label in blocks.items()}

    assert secrets.send("create", body=secrets.new(type="kubernetes.io/tls", stringData=pair)).warnings == ()


def test_empty_list_has_no_owner(server):
    slices = server.api.resource("discovery.k8s.io/v1", "endpointslices", "EndpointSlice")

    assert (
        "f:endpoints" not in slices.create(addressType="IPv4", endpoints=[])["metadata"]["managedFields"][0]["fieldsV1"]
    )


def test_refused_change_of_spec_has_no_diff(server, refusal):
    server.api.pods.create()

    assert refusal(server.api.pods.patch, {"spec": {"nodeName": "n1"}}).message.endswith("previously negative)")


def test_wrong_type_in_a_patch_is_worded_as_in_a_body(server, refusal):
    server.api.pods.create()

    assert (
        "cannot unmarshal number" in refusal(server.api.pods.patch, {"spec": {"nodeName": 1}}, "a", "strategic").message
    )


def test_old_servers_use_the_newest_words(new_server, refusal):
    nodes = new_server("1.29").api.resource("v1", "nodes", "Node").but(namespace="")

    assert "must be a valid CIDR value" in refusal(nodes.create, spec={"podCIDR": "nonsense"}).message


def test_write_that_changes_nothing_keeps_the_version(server):
    claims = server.api.resource("v1", "persistentvolumeclaims", "PersistentVolumeClaim")
    claim = claims.create(spec={"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})

    assert claims.update(claim) == claim


def test_status_write_does_not_create_a_service(server, refusal):
    services = server.api.resource("v1", "services", "Service")

    assert refusal(services.update, services.new(spec={"ports": [{"port": 80}]}), "a/status").code == 404


def test_expiring_watch_always_gets_a_bookmark(server):
    stream = server.http("GET", f"{CONFIGMAPS}?watch=true&allowWatchBookmarks=true&resourceVersion={server.revision}")

    stream.expire()

    assert json.loads(stream.read())["type"] == "BOOKMARK"


@pytest.mark.parametrize("number", ["1e999", "9" * 5000], ids=["exponent", "digits"])
def test_enormous_numbers_are_refused_anywhere(server, number):
    body = f'{{"metadata": {{"name": "a"}}, "unknown": {number}}}'
    claims = server.api.resource("v1", "persistentvolumeclaims", "PersistentVolumeClaim")
    claim = claims.new(spec={"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1e9999"}}})

    assert server.http("POST", CONFIGMAPS, body.encode()).code == 400
    assert server.http("POST", "/api/v1/namespaces/default/persistentvolumeclaims", claim).code == 400


def test_openapi_leaves_out_watch_and_discovery_paths(server):
    paths = json.loads(server.http("GET", "/openapi/v3/apis/policy/v1").body)["paths"]

    assert "/apis/policy/v1/poddisruptionbudgets" in paths
    assert not {"/apis/policy/v1/", "/apis/policy/v1/watch/poddisruptionbudgets"} & set(paths)


def test_built_in_columns_have_no_descriptions(server):
    table = json.loads(server.http("GET", CONFIGMAPS, accept="application/json;as=Table;v=v1;g=meta.k8s.io").body)

    assert {column["description"] for column in table["columnDefinitions"]} == {""}


def test_every_unacceptable_form_is_worded_alike(server):
    assert b"only the following media types are accepted" in server.http("GET", CONFIGMAPS, accept="text/html").body


def test_duplicate_is_the_last_cause_of_its_item(server, refusal):
    ports = [{"name": "p", "containerPort": 80}, {"name": "p", "containerPort": 70000}]

    error = refusal(server.api.pods.create, spec={"containers": [{"name": "a", "image": "a", "ports": ports}]})

    assert [cause["reason"] for cause in error.details["causes"]] == ["FieldValueInvalid", "FieldValueDuplicate"]


def test_scaling_to_the_same_count_changes_nothing(server):
    deployment = server.api.deployments.create()
    server.api.deployments.patch({"spec": {"replicas": 1}}, "a/scale")

    assert server.api.deployments.get() == deployment


def test_apply_over_a_keyless_item_fails_in_fewer_words(server, refusal):
    server.api.serviceaccounts.create(secrets=[{}])

    error = refusal(server.api.serviceaccounts.apply, "one")

    assert (error.code, error.message) == (500, "associative list with keys has an element that omits all key fields")
