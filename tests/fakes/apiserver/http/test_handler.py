import json

import pytest

from kvtest.api.wire import Caller
from kvtest.fakes.apiserver.http import handler

CONFIGMAPS = "/api/v1/namespaces/default/configmaps"
WIDGETS = "/apis/tests.kvtest.example/v1/namespaces/default/widgets"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def converted_to(kind):
    return f"application/json;as={kind};v=v1;g=meta.k8s.io"


def read(reply):
    return json.loads(reply.body)


def lines(stream):
    return [json.loads(line) for line in b"".join(iter(stream.read, b"")).splitlines()]


def test_yaml_goes_in_and_json_comes_out(server):
    created = server.http("POST", CONFIGMAPS, b"metadata: {name: a}\ndata: {k: v}", content_type="application/yaml")

    listed = read(server.http("GET", f"{CONFIGMAPS}?fieldSelector=metadata.name%3Da"))

    assert (created.code, read(created)["kind"]) == (201, "ConfigMap")
    assert [sorted(item) for item in listed["items"]] == [["data", "metadata"]]


@pytest.mark.parametrize(
    ("body", "media_type", "code"),
    [
        (b"", "application/json", 400),
        (b'{"metadata": {"name": "a"', "application/json", 400),
        (b"[]", "application/json", 400),
        (b"null", "application/json", 422),
        (b"\xff\xfe", "application/json", 400),
        (b'{"kind": []}', "application/json", 400),
        (b'{"metadata": "a"}', "application/json", 400),
        (b'{"x": NaN}', "application/json", 400),
        (b'{"x": 1e999}', "application/json", 400),
        (b'{"metadata": {"name": "\\ud800"}}', "application/json", 422),
        (b"[" * 100_000, "application/json", 400),
        (b"[" * 100_000, "application/yaml", 400),
        (ALIAS_BOMB.encode(), "application/yaml", 400),
        (b"junk", "application/vnd.kubernetes.protobuf", 400),
        (b"{}", "text/plain", 415),
        (b" " * (handler.MOST_BYTES + 1), "application/json", 413),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_body_is_refused_and_changes_nothing(server, body, media_type, code):
    revision = server.revision

    reply = server.http("POST", CONFIGMAPS, body, content_type=media_type)

    assert (reply.code, read(reply)["kind"], server.revision) == (code, "Status", revision)


@pytest.mark.parametrize(
    ("method", "target", "code", "media_type"),
    [
        ("GET", "/version/", 200, "application/json"),
        ("GET", "/readyz", 200, "text/plain"),
        ("GET", "/apis/apps", 200, "application/json"),
        ("GET", "/apis/apps/v1/nope", 404, "application/json"),
        ("GET", "/apis/nope.example/v1/things", 404, "text/plain"),
        ("GET", "/api/v1/namespaces/default/nodes", 404, "application/json"),
        ("GET", "/api/v1/namespaces/default/status", 200, "application/json"),
        ("POST", "/api/v1/configmaps", 405, "application/json"),
        ("POST", f"{CONFIGMAPS}/a", 405, "application/json"),
        ("DELETE", "/api/v1/namespaces", 405, "application/json"),
    ],
)
def test_routing(server, method, target, code, media_type):
    reply = server.http(method, target)

    assert (reply.code, dict(reply.headers)["Content-Type"].partition(";")[0]) == (code, media_type)


def test_warnings_are_headers_that_text_cannot_break_out_of(server):
    reply = server.http("POST", CONFIGMAPS, b'{"metadata": {"name": "b", "name": "a"}, "x\\r\\nEvil: 1": 1}')

    assert [value for name, value in reply.headers if name == "Warning"] == [
        '299 - "duplicate field \\"metadata.name\\""',
        '299 - "unknown field \\"x\\\\r\\\\nEvil: 1\\""',
    ]


def test_aggregated_discovery_includes_custom_resources(server, new_server):
    server.api.define("Widget")
    accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"

    group = read(server.http("GET", "/apis", accept=accept))["items"][-1]

    [widgets] = group["versions"][0]["resources"]
    assert (group["metadata"]["name"], widgets["subresources"][0]["subresource"]) == ("tests.kvtest.example", "status")
    assert read(new_server("1.29").http("GET", "/apis", accept=accept))["kind"] == "APIGroupList"


def test_table_has_the_printer_columns(server):
    paths = {
        '.spec.parts[?(@.type=="b")].size': "integer",
        ".spec.parts[0]": "string",
        r".metadata.labels.a\.b/c": "string",
        ".spec.missing": "string",
        ".metadata.creationTimestamp": "date",
    }
    columns = [{"name": f"C{n}", "jsonPath": path, "type": type_} for n, (path, type_) in enumerate(paths.items())]
    widgets = server.api.define("Widget", server.api.version(additionalPrinterColumns=columns))
    widgets.create(metadata={"labels": {"a.b/c": "d"}}, spec={"parts": [{"type": "a"}, {"type": "b", "size": 2}]})
    server.time += 300

    [row] = read(server.http("GET", WIDGETS, accept=converted_to("Table")))["rows"]

    assert row["cells"] == ["a", 2, '{"type":"a"}', "d", None, "5m"]
    assert row["object"]["kind"] == "PartialObjectMetadata"


def test_review_has_no_table_form(server):
    path = "/apis/authentication.k8s.io/v1/selfsubjectreviews"

    assert read(server.http("POST", path, {}, accept=converted_to("Table")))["kind"] == "SelfSubjectReview"


def test_reply_can_be_metadata_only(server):
    server.api.configmaps.create(data={"k": "v"})

    [item] = read(server.http("GET", CONFIGMAPS, accept=converted_to("PartialObjectMetadataList")))["items"]

    assert (sorted(item), item["metadata"]["name"]) == (["apiVersion", "kind", "metadata"], "a")
    assert server.http("GET", CONFIGMAPS, accept="text/html").code == 406


def test_only_an_administrator_may_impersonate(server):
    path, headers = "/apis/authentication.k8s.io/v1/selfsubjectreviews", {"Impersonate-User": "bob"}

    assert read(server.http("POST", path, {}, **headers))["status"]["userInfo"]["username"] == "bob"
    assert handler.respond(server, Caller("eve", groups=()), "POST", path, headers, b"{}").code == 403


def test_watch_streams_lines_and_ends_with_a_bookmark(server):
    query = f"watch=True&allowWatchBookmarks=true&timeoutSeconds=5&resourceVersion={server.revision}"
    stream, wakeups = server.http("GET", f"{CONFIGMAPS}?{query}"), []
    stream.on_ready = lambda: wakeups.append(None)

    server.api.configmaps.create()
    assert ([line["type"] for line in lines(stream)], len(wakeups), stream.ended) == (["ADDED"], 1, False)
    server.api.leases.create()
    stream.expire()

    [bookmark] = lines(stream)
    assert bookmark["object"]["metadata"] == {"resourceVersion": str(server.revision)}
    assert (stream.timeout, stream.ended) == (5, True)


@pytest.mark.parametrize(("size", "is_cut_off"), [(1, False), (10_000, True)])
def test_watcher_of_large_objects_is_cut_off_sooner(server, monkeypatch, size, is_cut_off):
    monkeypatch.setattr("kvtest.fakes.apiserver.http.streams.MOST_WAITING_BYTES", 100_000)
    stream = server.http("GET", f"{CONFIGMAPS}?watch=1")

    for number in range(150):
        server.api.configmaps.create(f"n{number}", data={"k": "x" * size})
    while stream.read():
        pass

    assert stream.ended == is_cut_off


def test_watcher_that_stops_reading_is_cut_off(server, monkeypatch):
    monkeypatch.setattr("kvtest.fakes.apiserver.http.streams.MOST_WAITING", 5)
    stream = server.http("GET", f"{CONFIGMAPS}?watch=1")

    for number in range(20):
        server.api.configmaps.create(f"n{number}")

    assert [line["object"]["metadata"]["name"] for line in lines(stream)] == ["n0", "n1", "n2", "n3", "n4"]
    assert stream.ended
