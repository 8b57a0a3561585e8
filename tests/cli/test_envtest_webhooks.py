"""What is peculiar to the webhooks of an envtest suite."""

import base64
import json

import trustme

from kvtest.api.core import ConfigMap
from kvtest.fakes.transports.sockets.listener import Listener, tls_context
from tests.cli.envtest_pair import eventually


def add_data(request):
    if request.target.partition("?")[0] != "/mutate":
        return request.reply(404, [])
    review = json.loads(request.body())
    patch = base64.b64encode(b'[{"op": "add", "path": "/data", "value": {"seen": "yes"}}]').decode()
    review["response"] = {
        "uid": review.pop("request")["uid"],
        "allowed": True,
        "patchType": "JSONPatch",
        "patch": patch,
    }
    return request.reply(200, [("Content-Type", "text/plain")], json.dumps(review).encode())


def test_the_slash_is_doubled_the_bundle_is_the_leaf_and_the_answer_is_plain_text(cluster, request):
    cluster.need("whole-cluster")
    leaf = trustme.CA().issue_cert("127.0.0.1")
    server = Listener("webhook", add_data, tls_context(leaf))
    server.start()
    request.addfinalizer(server.close)
    bundle = base64.b64encode(leaf.cert_chain_pems[0].bytes()).decode()
    webhook = {
        "name": "go.example.com",
        "clientConfig": {"url": f"{server.url}//mutate", "caBundle": bundle},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration"}
    cluster.apply(kind | {"metadata": {"name": "go"}, "webhooks": [webhook]})

    plain = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "c-"}}
    eventually(lambda: cluster.create(ConfigMap(plain)).raw.get("data") == {"seen": "yes"})
