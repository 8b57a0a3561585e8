"""A bundle's aggregated API, which a real server passes calls on to as the fake does."""

import json
import threading

import pytest
from kubernetes.client import CustomObjectsApi
from kubernetes.config import new_client_from_config
from kubernetes.dynamic import DynamicClient

import kvtest
from kvtest import ApiError, ApiGroup, Request, Response, Route, UsageError
from kvtest.api.core import ConfigMap
from kvtest.api.wire import Caller

GROUP = "tools.example.com"
V1 = f"{GROUP}/v1"

pytestmark = pytest.mark.kvtest_needs("own-controllers")


def echo(request):
    body = request.body.decode() if isinstance(request.body, bytes) else request.body
    seen = {"user": request.caller.username, "version": request.api_version, "params": dict(request.params)}
    return {"path": [request.namespace, request.name, request.subresource], "body": body, **seen}


def gauges(request):
    gauge = {"apiVersion": V1, "kind": "Gauge", "metadata": {"name": "load", "namespace": request.namespace}}
    return {"apiVersion": V1, "kind": "GaugeList", "metadata": {"resourceVersion": ""}, "items": [gauge]}


def jam(request):
    raise ApiError("it has jammed", code=409, reason="Conflict")


def polish(request):
    raise kvtest.NotSupported("widgets cannot be polished here")


class Tools(kvtest.Bundle):
    def api_groups(self, client):
        def spin(request):
            client.create(ConfigMap(metadata={"namespace": request.namespace, "name": f"{request.name}-spun"}))
            return Response(202, {})

        routes = [
            Route("update", "widgets/spin", spin),
            Route("update", "widgets/echo/*", echo),
            Route("update", "widgets/jam", jam),
            Route("get", "widgets/polish", polish),
            Route("list", "gauges", gauges, kind="Gauge"),
            Route("list", "version", lambda request: {"major": "1"}, namespaced=False),
        ]
        return [ApiGroup(GROUP, ["v1", "v1beta1"], routes)]


@pytest.fixture
def tools(cluster):
    return cluster.start(Tools)


def call(cluster, subresource, *, verb="update", version=V1, caller=None, **more):
    caller = caller or cluster.client.caller
    return cluster.client.send(Request(caller, verb, version, "widgets", cluster.namespace, "a", subresource, **more))


def http(api_client, method, path, **headers):
    configuration = api_client.configuration
    headers |= {each["key"]: each["value"] for each in configuration.auth_settings().values() if each["value"]}
    return api_client.rest_client.pool_manager.request(method, configuration.host + path, headers=headers)


def test_a_function_gets_the_request_and_gives_the_reply(cluster, tools):
    reply = call(cluster, "echo/x/y", version=f"{GROUP}/v1beta1", body={"n": 1}, params={"mode": "fast"})

    assert reply.body == {
        "path": [cluster.namespace, "a", "echo/x/y"],
        "body": {"n": 1},
        "user": "test",
        "version": f"{GROUP}/v1beta1",
        "params": {"mode": "fast"},
    }
    assert call(cluster, "spin")[:2] == (202, {})
    assert cluster.get("ConfigMap", "a-spun")
    assert "update widgets/a/spin" in cluster.timeline


def test_refusals(cluster, tools):
    for subresource, verb, code in [("jam", "update", 409), ("spin", "get", 405), ("spin/more", "update", 404)]:
        with pytest.raises(ApiError) as refused:
            call(cluster, subresource, verb=verb)
        assert refused.value.code == code
    unmodelled = http(cluster.api_client, "GET", f"/apis/{V1}/namespaces/a/widgets/a/polish")

    assert (unmodelled.status, json.loads(unmodelled.data)["message"]) == (501, "widgets cannot be polished here")
    assert "update widgets/a/jam was refused with 409: it has jammed" in cluster.timeline


def test_a_caller_needs_the_verb_on_the_first_segment_of_the_subresource(cluster, tools):
    rule = {"apiGroups": [GROUP], "resources": ["widgets/echo"], "verbs": ["update"]}
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "echoer"}}
    cluster.create({**rbac, "kind": "Role", "rules": [rule]})
    grant = {"roleRef": {"kind": "Role", "name": "echoer"}, "subjects": [{"kind": "User", "name": "ann"}]}
    cluster.create({**rbac, "kind": "RoleBinding", **grant})
    ann = Caller("test", "ann", ())

    with pytest.raises(ApiError, match=f'"ann" cannot update resource "widgets/spin" in API group "{GROUP}"'):
        call(cluster, "spin", caller=ann)

    assert call(cluster, "echo/x", caller=ann).body["user"] == "ann"
    assert "update widgets/a/spin" not in cluster.timeline


def test_clients_find_its_kinds(cluster, tools):
    listing = cluster.client.transport.resources(V1)["resources"]
    dynamic = DynamicClient(cluster.api_client).resources.get(api_version=V1, kind="Gauge")

    assert [(entry["name"], entry["verbs"]) for entry in listing if entry["name"] != "widgets/polish"] == [
        ("widgets/spin", ["update"]),
        ("widgets/echo", ["update"]),
        ("widgets/jam", ["update"]),
        ("gauges", ["list"]),
    ]
    assert [gauge.name for gauge in cluster.list("Gauge")] == ["load"]
    assert [gauge.metadata.name for gauge in dynamic.get(namespace="a").items] == ["load"]
    assert CustomObjectsApi(cluster.api_client).list_cluster_custom_object(GROUP, "v1", "version") == {"major": "1"}


def test_aggregated_discovery(cluster, tools):
    def versions():
        forms = (f"application/json;g=apidiscovery.k8s.io;v={v};as=APIGroupDiscoveryList" for v in ("v2", "v2beta1"))
        reply = http(cluster.api_client, "GET", "/apis", Accept=",".join(forms))
        found = [group["versions"] for group in json.loads(reply.data)["items"] if group["metadata"]["name"] == GROUP]
        return found and all(version["freshness"] == "Current" for version in found[0]) and found[0]

    v1, v1beta1 = cluster.wait_until(versions)
    gauge, widget = sorted(v1["resources"], key=lambda resource: resource["resource"])

    assert (v1["version"], v1beta1["version"]) == ("v1", "v1beta1")
    assert (gauge["responseKind"]["kind"], gauge["verbs"], gauge["scope"]) == ("Gauge", ["list"], "Namespaced")
    assert (widget["responseKind"]["kind"], widget["verbs"]) == ("", None)
    assert [each["subresource"] for each in widget["subresources"]] == ["spin", "echo", "jam", "polish"]


def test_a_namespace_is_still_deleted(cluster, make, tools):
    cluster.start("kubernetes")
    namespace = cluster.create(make.namespace())
    cluster.create(make.config_map(namespace=namespace.name))

    cluster.delete(namespace)

    cluster.wait_for(namespace, "gone")


def test_a_fault_strikes_a_call(cluster, tools):
    cluster.faults.fail("list", "Gauge", code=503, by="test")

    with pytest.raises(ApiError, match="injected fault"):
        cluster.list("Gauge")

    assert cluster.list("Gauge")


@pytest.mark.kvtest_needs("deterministic-loop")
def test_a_program_on_the_clusters_clock_calls_it(cluster, tools):
    listed = []

    def main():
        listed.append(CustomObjectsApi(new_client_from_config()).list_cluster_custom_object(GROUP, "v1", "gauges"))
        threading.Event().wait()

    cluster.spawn(main)

    assert cluster.wait_until(lambda: listed)[0]["kind"] == "GaugeList"


def test_kubectl_calls_it(cluster, tools, tool, tmp_path):
    kubectl, note = tool("kubectl", cluster.kubeconfig), tmp_path / "note"
    note.write_text("not JSON")

    reply = kubectl(f"replace --raw /apis/{V1}/namespaces/{cluster.namespace}/widgets/a/echo/x -f {note}")

    assert json.loads(reply)["body"] == "not JSON"
    assert kubectl("get gauges -oname").strip() == f"gauge.{GROUP}/load"


def test_a_function_that_returns_something_else_is_told_what_to_return():
    class Careless(kvtest.Bundle):
        def api_groups(self, client):
            return [ApiGroup(GROUP, ["v1"], [Route("update", "widgets/spin", lambda request: "done")])]

    with kvtest.FakeCluster() as cluster:
        cluster.start(Careless)
        with pytest.raises(UsageError, match="widgets/spin returned 'done'; it must return a dict"):
            call(cluster, "spin")


def test_a_group_is_served_once(cluster, tools):
    class Rival(Tools):
        name = "rival"

    with pytest.raises(UsageError, match=f"rival cannot serve {V1}, which is served already"):
        cluster.start(Rival)


def test_a_group_goes_with_its_test(cluster):
    assert V1 not in cluster.client.transport.api_versions()


@pytest.mark.parametrize(
    ("build", "advice"),
    [
        (lambda: Route("PUT", "widgets", echo), "verb is one of get, list, create"),
        (lambda: Route("get", "/Widgets", echo), "as in 'widgets/spin'"),
        (lambda: ApiGroup(GROUP, "v1", []), "a list of versions"),
        (lambda: ApiGroup(GROUP, ["v1"], [echo]), "kvtest.Route objects"),
    ],
)
def test_a_mistaken_declaration_is_refused(build, advice):
    with pytest.raises(UsageError, match=advice):
        build()
