"""kopf's admission handlers, on the cluster's clock."""

import socket
from datetime import timedelta

import kopf
import pytest
import trustme

import kvtest

pytestmark = pytest.mark.kvtest_needs("virtual-clock")


@pytest.fixture
def start(cluster, registry, widget, tmp_path):
    authority, ca, pem = trustme.CA(), tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]

    @kopf.on.startup(registry=registry)
    def configure(settings, **_):
        settings.admission.managed = "widgets.example.com"
        settings.admission.server = kopf.WebhookServer(
            addr="127.0.0.1", port=port, cafile=ca, certfile=pem, pkeyfile=pem
        )

    def start():
        cluster.start(registry, virtual_time=True)
        hooks = cluster.wait_for("ValidatingWebhookConfiguration", "widgets.example.com")
        cluster.wait_for(hooks, lambda hooks: hooks.raw.get("webhooks"))
        cluster.settle()

    return start


def test_handlers_admit_the_tests_writes_and_the_operators_own(cluster, registry, widget, start):
    operations = []

    @kopf.on.mutate("widgets", id="size", operations=["CREATE"], registry=registry)
    def default_size(spec, patch, **_):
        patch.spec["size"] = spec.get("size", 1)

    @kopf.on.validate("widgets", id="limit", registry=registry)
    async def limit(spec, operation, userinfo, **_):
        operations.append((operation, userinfo["username"] == "test"))
        if spec["size"] > 9:
            raise kopf.AdmissionError("too big", code=422)

    @kopf.on.create("widgets", registry=registry)
    def create(retry, patch, **_):
        if not retry:
            raise kopf.TemporaryError("later", delay=300)
        patch.status["phase"] = "Done"

    start()
    began = cluster.clock.now()

    with pytest.raises(kvtest.ApiError, match="denied the request: too big"):
        widget("big", size=10)
    small = widget("small")

    assert (small.raw["spec"], cluster.clock.now()) == ({"size": 1}, began)
    cluster.wait_for(small, phase="Done")
    assert cluster.clock.now() >= began + timedelta(seconds=300)
    assert ("UPDATE", False) in operations
