"""Webhooks that listen on loopback, and the configurations that lead to them."""

import json
import ssl
from base64 import b64encode
from functools import cache
from itertools import count

import pytest
import trustme

from kvtest.fakes.apiserver.http.handler import Reply
from kvtest.fakes.transports.sockets.listener import Listener

GROUP = "admissionregistration.k8s.io/v1"


@cache
def certificates():
    authority = trustme.CA()
    leaf = authority.issue_cert("127.0.0.1", "localhost", "hooks.system.svc")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    leaf.configure_cert(tls)
    return authority.cert_pem.bytes(), leaf.cert_chain_pems[0].bytes(), tls


class Hooks:
    """A function gets the review's request. It returns members of the response, or else a whole `Reply`."""

    def __init__(self, api):
        self.authority, self.leaf, tls = certificates()
        self.calls = []  # the name of the webhook, the review and the HTTP request
        self._api = api
        self._functions = {}
        self._numbers = count()
        self._probed = set()
        self._server = Listener("hooks", self._handle, tls)
        self._server.start()
        self.url = self._server.url
        self.port = int(self.url.rpartition(":")[2])
        self.close = self._server.close

    def client_config(self, name, function):
        self._functions[name] = function
        return {"url": f"{self.url}/{name}", "caBundle": b64encode(self.authority).decode()}

    def webhook(self, name="a", function=lambda request: {}, *, on="configmaps", rule=(), client=(), **members):
        rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": [on], **dict(rule)}
        config = self.client_config(name, function) | dict(client)
        return {
            "name": f"{name}.example.com",
            "clientConfig": {key: value for key, value in config.items() if value is not None},
            "rules": [rule],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self._api.namespace}},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            **members,
        }

    def configurations(self, kind):
        kind = f"{kind.title()}WebhookConfiguration"
        return self._api.resource(GROUP, f"{kind.lower()}s", kind).but(namespace="")

    def install(self, kind, *webhooks, name=""):
        """Returns once they are in force, which a dry run that only one extra webhook matches shows."""
        mark = f"probe-{next(self._numbers)}"
        probe = self.webhook(mark, on="leases", objectSelector={"matchLabels": {"probe": mark}}, failurePolicy="Ignore")
        created = self.configurations(kind).create(name or mark, webhooks=[*webhooks, probe])
        lease = self._api.leases.new("probe", {"labels": {"probe": mark}})
        self._api.wait_until(lambda: self._api.leases.send("create", body=lease, dryRun="All") and mark in self._probed)
        return created

    def validating(self, function=lambda request: {}, **members):
        return self.install("validating", self.webhook("check", function, **members))

    def mutating(self, function=lambda request: {}, **members):
        return self.install("mutating", self.webhook("edit", function, **members))

    @property
    def requests(self):
        return [review["request"] for _, review, _ in self.calls]

    @property
    def called(self):
        return [name for name, _, _ in self.calls]

    def take_called(self):
        called, self.calls = self.called, []
        return called

    @staticmethod
    def patch(*operations):
        return {"patchType": "JSONPatch", "patch": b64encode(json.dumps(operations).encode()).decode()}

    @classmethod
    def add(cls, path, value):
        return lambda request: cls.patch({"op": "add", "path": path, "value": value})

    def _handle(self, call):
        name, review = call.target.partition("?")[0].strip("/"), json.loads(call.body())
        if name.startswith("probe-"):
            self._probed.add(name)
        else:
            self.calls.append((name, review, call))
        answer = self._functions[name](review["request"])
        if not isinstance(answer, Reply):
            response = {"uid": review["request"]["uid"], "allowed": True} | answer
            body = {"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}
            answer = Reply(200, [("Content-Type", "application/json")], json.dumps(body).encode())
        call.reply(*answer)


@pytest.fixture
def hooks(api):
    hooks = Hooks(api)
    yield hooks
    hooks.close()
