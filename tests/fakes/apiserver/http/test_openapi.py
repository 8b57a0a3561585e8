import json
import random
import re

import pytest

from kvtest.api.wire import Caller
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.apiserver.http import handler
from kvtest.schema.builtin.wireformat import Message

SCHEMA = {"type": "object", "properties": {"size": {"type": "integer", "description": "In bytes."}}}
CRD = {
    "metadata": {"name": "widgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"plural": "widgets", "kind": "Widget"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": SCHEMA}}],
    },
}


@pytest.fixture
def send():
    server = ApiServer(now=lambda: 0, random=random.Random(0))

    def send(method, path, accept="application/json", body=None):
        return handler.respond(server, Caller("test"), method, path, {"Accept": accept}, json.dumps(body).encode())

    assert send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", body=CRD).code == 201
    return send


def test_every_listed_document_defines_all_that_it_refers_to(send):
    index = json.loads(send("GET", "/openapi/v3").body)["paths"]

    assert {"api/v1", "apis/apps/v1", "apis/example.com/v1"} <= index.keys()
    for entry in index.values():
        text = send("GET", entry["serverRelativeURL"]).body.decode()
        assert (
            set(re.findall(r'"#/components/schemas/(.*?)"', text)) == json.loads(text)["components"]["schemas"].keys()
        )


def test_kubectl_finds_field_validation_and_merge_keys(send):
    document = json.loads(send("GET", "/openapi/v3/apis/apps/v1").body)
    patch = document["paths"]["/apis/apps/v1/namespaces/{namespace}/deployments/{name}"]["patch"]
    containers = document["components"]["schemas"]["io.k8s.api.core.v1.PodSpec"]["properties"]["containers"]

    assert patch["x-kubernetes-group-version-kind"] == {"group": "apps", "version": "v1", "kind": "Deployment"}
    assert "fieldValidation" in [parameter["name"] for parameter in patch["parameters"]]
    assert "application/strategic-merge-patch+json" in patch["requestBody"]["content"]
    assert containers["x-kubernetes-patch-merge-key"] == "name"


def test_only_custom_resources_have_descriptions(send):
    schemas = json.loads(send("GET", "/openapi/v3/apis/example.com/v1").body)["components"]["schemas"]

    assert schemas["com.example.v1.Widget"]["properties"]["size"]["description"] == "In bytes."
    assert "description" not in schemas["io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"]


def test_version_two_has_the_same_definitions_in_json_and_protobuf(send):
    definitions = json.loads(send("GET", "/openapi/v2").body)["definitions"]
    reply = send("GET", "/openapi/v2", "application/com.github.proto-openapi.spec.v2@v1.0+protobuf")

    assert {"com.example.v1.Widget", "io.k8s.api.core.v1.Pod"} <= definitions.keys()
    assert [named.text(1) for named in Message(reply.body).message(9).messages(1)] == list(definitions)


def test_an_unserved_group_has_no_document(send):
    assert send("GET", "/openapi/v3/apis/example.com/v2").code == 404
