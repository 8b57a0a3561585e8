"""What Forklift's webhooks ask of an author."""

import pytest

from kvcontrollers.api.forklift import Migration, Plan, Provider
from kvtest import ApiError
from kvtest.api.wire import Caller
from kvtest.runtime import Client

WRITE = {"apiGroups": ["forklift.konveyor.io"], "resources": ["plans", "migrations"], "verbs": ["create"]}
READ = {"apiGroups": ["forklift.konveyor.io"], "resources": ["providers"], "verbs": ["get"]}
BUILD = {"apiGroups": ["kubevirt.io"], "resources": ["virtualmachines"], "verbs": ["create"]}


@pytest.mark.parametrize(
    ("kind", "rules", "url", "refusal"),
    [
        (Plan, [READ, BUILD], "", ""),
        (Plan, [READ], "", 'create resource "virtualmachines" in API group "kubevirt.io"'),
        (Plan, [READ], "https://remote.example.com", ""),
        (Plan, [BUILD], "", 'get resource "providers/from"'),
        (Plan, [BUILD, READ | {"resourceNames": ["from"]}], "", 'get resource "providers/to"'),
        (Migration, [BUILD], "", ""),
        (Migration, [READ], "", 'create resource "virtualmachines"'),
    ],
)
def test_an_author_needs_the_rights_that_forklift_will_use(cluster, kind, rules, url, refusal):
    cluster.need("own-controllers")
    cluster.start("vm-import")

    def named(name):
        return {"name": name, "namespace": cluster.namespace}

    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": named("movers")}
    cluster.create(rbac | {"kind": "Role", "rules": [WRITE, *rules]})
    grant = {"roleRef": {"kind": "Role", "name": "movers"}, "subjects": [{"kind": "Group", "name": "movers"}]}
    cluster.create(rbac | {"kind": "RoleBinding", **grant})
    cluster.create(Provider(metadata=named("from"), spec={"type": "vsphere", "secret": {}}))
    cluster.create(Provider(metadata=named("to"), spec={"type": "openshift", "url": url, "secret": {}}))
    plan = {
        "provider": {"source": named("from"), "destination": named("to")},
        "map": {"network": named("map"), "storage": named("map")},
        "targetNamespace": cluster.namespace,
        "vms": [{"id": "vm-1"}],
    }
    cluster.create(Plan(metadata=named("first"), spec=plan))
    written = kind(metadata=named("second"), spec=plan if kind is Plan else {"plan": named("first")})
    author = Client(cluster.client.transport, Caller("ann", "ann", ("movers",)))

    if refusal:
        with pytest.raises(ApiError, match=f'Action is forbidden: User "ann" cannot {refusal}') as raised:
            author.create(written)
        assert raised.value.code == 400
    else:
        assert author.create(written).uid
