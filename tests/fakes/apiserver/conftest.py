"""Raw access to resources. Tests that use `api` are claims about Kubernetes, and run on every back end.

Those that use `server` are about what only the fake has: its Python surface, its limits and its differences.
"""

import base64
import json
import random
import ssl
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pytest
import urllib3
import yaml

from kvtest.api.errors import AlreadyExists, ApiError, NoSuchKind
from kvtest.api.frozen import thaw
from kvtest.api.wire import Caller, Request
from kvtest.fakes.apiserver import ApiServer
from kvtest.fakes.apiserver.http import handler

ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
POD_SPEC = {"containers": [{"name": "main", "image": "app:1"}]}
KINDS = {
    "configmaps": ("v1", "ConfigMap", {}),
    "events": ("v1", "Event", {}),
    "namespaces": ("v1", "Namespace", {}),
    "pods": ("v1", "Pod", {"spec": POD_SPEC}),
    "serviceaccounts": ("v1", "ServiceAccount", {}),
    "leases": ("coordination.k8s.io/v1", "Lease", {}),
    "poddisruptionbudgets": ("policy/v1", "PodDisruptionBudget", {"spec": {"minAvailable": 1, "selector": {}}}),
    "deployments": (
        "apps/v1",
        "Deployment",
        {
            "spec": {
                "selector": {"matchLabels": {"app": "a"}},
                "template": {"metadata": {"labels": {"app": "a"}}, "spec": POD_SPEC},
            }
        },
    ),
}


@dataclass(frozen=True)
class Resource:
    """Keyword arguments are query parameters. Replies are editable bodies."""

    transport: Any
    caller: Caller
    api_version: str
    plural: str
    kind: str
    namespace: str
    template: dict

    def new(self, name="a", metadata=(), **sections):
        metadata = {"name": name, **dict(metadata)}
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata, **self.template, **sections}

    def request(self, verb, path="", body=None, patch_type="merge", **params):
        name, _, subresource = path.partition("/")
        params = {key: str(value) for key, value in params.items()}
        target = (self.api_version, self.plural, self.namespace, name, subresource)
        return Request(self.caller, verb, *target, body, patch_type, params)

    def send(self, *args, **params):
        return self.transport(self.request(*args, **params))

    def create(self, name="a", metadata=(), **sections):
        return thaw(self.send("create", body=self.new(name, metadata, **sections)).body)

    def get(self, path="a", **params):
        return thaw(self.send("get", path, **params).body)

    def list(self, **params):
        return thaw(self.send("list", **params).body)

    def names(self, **params):
        return [obj["metadata"]["name"] for obj in self.list(**params)["items"]]

    def update(self, obj, path="", **params):
        return thaw(self.send("update", path or obj["metadata"]["name"], obj, **params).body)

    def patch(self, body, path="a", patch_type="merge", **params):
        return thaw(self.send("patch", path, body, patch_type, **params).body)

    def apply(self, manager, path="a", force=False, **sections):
        body = self.new(path.partition("/")[0], **sections)
        return self.patch(body, path, "apply", fieldManager=manager, force=force)

    def delete(self, path="a", **options):
        return thaw(self.send("delete", path, options or None).body)

    def but(self, **changes):
        return replace(self, **changes)


class Api:
    def __init__(self, transport, caller, namespace, wait_until=lambda probe: probe()):
        self._transport, self._caller, self.namespace, self.wait_until = transport, caller, namespace, wait_until
        self.crds = self.resource("apiextensions.k8s.io/v1", "customresourcedefinitions", "CustomResourceDefinition")
        self.crds = self.crds.but(namespace="")

    def __getattr__(self, plural):
        api_version, kind, template = KINDS[plural]
        resource = self.resource(api_version, plural, kind).but(template=template)
        return resource.but(namespace="") if plural == "namespaces" else resource

    def resource(self, api_version, plural, kind=""):
        return Resource(self._transport, self._caller, api_version, plural, kind, self.namespace, {})

    def version(self, name="v1", spec=ANYTHING, status=ANYTHING, **extra):
        schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": status}}}
        return {
            "name": name,
            "served": True,
            "storage": True,
            "schema": schema,
            "subresources": {"status": {}},
            **extra,
        }

    def define(self, kind, *versions, group="tests.kvtest.example"):
        """Install a CRD, unless an earlier test has, and return its first version."""
        plural, versions = f"{kind.lower()}s", [*versions] or [self.version()]
        spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions}
        with suppress(AlreadyExists):
            self.crds.create(f"{plural}.{group}", spec=spec)
        resource = self.resource(f"{group}/{versions[0]['name']}", plural, kind)
        self.wait_until(lambda: self.serves(resource))
        return resource

    @staticmethod
    def serves(resource):
        try:
            return bool(resource.list())
        except NoSuchKind:
            return False


@pytest.fixture
def api(cluster):
    return Api(cluster.client.send, cluster.client.caller, cluster.namespace, cluster.wait_until)


@pytest.fixture
def http(cluster):
    """Like `Server.http`, but over the socket of any back end."""
    config = yaml.safe_load(cluster.kubeconfig.read_text())
    site, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    if "token" not in user:
        pytest.skip("needs a kubeconfig with a token")
    inline = base64.b64decode(site.get("certificate-authority-data", "")).decode()
    tls = ssl.create_default_context(cafile=site.get("certificate-authority"), cadata=inline or None)
    usual = {"authorization": f"Bearer {user['token']}", "content-type": "application/json"}

    def send(method, target, body=b"", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = usual | {name.replace("_", "-"): value for name, value in headers.items()}
        reply = pool.request(method, target, body=body, headers=headers)
        return handler.Reply(reply.status, tuple(reply.headers.items()), reply.data)

    with urllib3.connection_from_url(site["server"], ssl_context=tls, retries=False, timeout=30) as pool:
        yield send


@pytest.fixture
def refusal():
    """Calls a function, and returns the `ApiError` that it must raise, with `causes` as sorted pairs."""

    def catch(function, *args, **kwargs):
        with pytest.raises(ApiError) as caught:
            function(*args, **kwargs)
        causes = (caught.value.details or {}).get("causes", ())
        caught.value.causes = sorted({(cause.get("field", ""), cause.get("reason", "")) for cause in causes})
        return caught.value

    return catch


class Server(ApiServer):
    """A fake with a clock that is just a number, and short ways to call it."""

    def __init__(self, k8s="1.34", seed=0, like=None):
        self.time = 1_700_000_000.0
        super().__init__(k8s, now=lambda: self.time, random=random.Random(seed), like=like)
        self.api = Api(self.handle, Caller("test"), "default")

    def events(self, resource, **params):
        """A list that grows as events arrive."""
        events = []
        self.watch(resource.request("watch", **params), events.append)
        return events

    def http(self, method, target, body=b"", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return handler.respond(self, Caller("test"), method, target, headers, body)


@pytest.fixture
def new_server():
    return Server


@pytest.fixture
def server():
    return Server()
