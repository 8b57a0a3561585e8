"""The objects that a real server makes for itself when it first starts."""

from __future__ import annotations

from kvtest.api.frozen import freeze
from kvtest.api.wire import Request
from kvtest.fakes.apiserver.pipeline import metadata, writes
from kvtest.fakes.apiserver.requests.calls import SERVER, Call, State
from kvtest.fakes.apiserver.storage.drafts import draft_of
from kvtest.fakes.apiserver.storage.store import Change, key_of

_NAMESPACES = ("default", "kube-node-lease", "kube-public", "kube-system")
_RECORDED = (
    ("scheduling.k8s.io/v1", "priorityclasses"),
    ("rbac.authorization.k8s.io/v1", "clusterroles"),
    ("rbac.authorization.k8s.io/v1", "clusterrolebindings"),
    ("rbac.authorization.k8s.io/v1", "roles"),
    ("rbac.authorization.k8s.io/v1", "rolebindings"),
)


def populate(state: State) -> None:
    for name in _NAMESPACES:
        writes.create(Call(state, Request(SERVER, "create", "v1", "namespaces", body={"metadata": {"name": name}})))
    service = {
        "metadata": {"name": "kubernetes", "labels": {"component": "apiserver", "provider": "kubernetes"}},
        "spec": {
            "clusterIP": str(state.flags.service_addresses[1]),
            "ports": [{"name": "https", "port": 443, "targetPort": 6443}],
        },
    }
    writes.create(Call(state, Request(SERVER, "create", "v1", "services", "default", body=service)))
    for api_version, plural in _RECORDED:
        _restore(Call(state, Request(SERVER, "create", api_version, plural)))


def _restore(call: Call) -> None:
    """These were read from a real server, so they need not go through the pipeline again."""
    resource, store = call.resource, call.state.store
    for recorded in resource.catalog.bootstrap(resource.api_version, resource.plural):
        obj = draft_of({"kind": resource.kind, "apiVersion": resource.api_version, **recorded})
        store.revision += 1
        own = obj["metadata"]
        own.update(
            uid=metadata.new_uid(call.state.random), resourceVersion=str(store.revision), creationTimestamp=call.time
        )
        if resource.kind == "PriorityClass":
            own["generation"] = 1
        key = key_of(own.get("namespace", ""), own["name"])
        store.table(*resource.table).record(Change(store.revision, key, None, freeze(obj)))
