"""The way to a webhook: its address and certificate, a Service's route, and an outage."""

import socket
from base64 import b64encode

import pytest
import trustme

import kvtest
from kvtest import KvtestWarning


def bundle(pem):
    return {"caBundle": b64encode(pem).decode()}


def service(name):
    return {"url": None, "service": {"namespace": "system", "name": name, "path": "/check"}}


def test_envtests_doubled_slash_and_leaf_as_the_bundle_work(api, hooks):
    hooks.validating(client={"url": f"https://localhost:{hooks.port}//check", **bundle(hooks.leaf)})

    api.configmaps.create()

    assert [call.target for _, _, call in hooks.calls] == ["/check?timeout=10s"]


@pytest.mark.parametrize(
    ("pem", "why"),
    [
        (lambda: trustme.CA().cert_pem.bytes(), "x509: certificate signed by unknown authority"),
        (lambda: b"", "x509: certificate signed by unknown authority"),
        (lambda: b"junk", "could not get REST client: unable to load root certificates"),
    ],
    ids=["another", "none", "junk"],
)
def test_a_certificate_must_come_from_the_bundle(api, hooks, refusal, pem, why):
    hooks.validating(client=bundle(pem()))

    assert why in refusal(api.configmaps.create).message
    assert hooks.called == []


def test_a_port_that_nobody_listens_on_is_a_failed_call(api, hooks, refusal):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*silent.getsockname())
        hooks.validating(client={"url": f"https://{address}"})

        error = refusal(api.configmaps.create)

    assert error.message.endswith(f'{address}/?timeout=10s": dial tcp {address}: connect: connection refused')


def test_a_routed_service_is_called_by_its_own_name(cluster, api, hooks, refusal):
    cluster.route_service("system/hooks", hooks.port)
    cluster.route_service("system/other", hooks.port)
    hooks.install(
        "validating",
        hooks.webhook("check", client=service("hooks")),
        hooks.webhook("other", on="pods", client=service("other")),
    )

    api.configmaps.create()

    assert [call.headers["host"] for _, _, call in hooks.calls] == ["hooks.system.svc:443"]
    assert refusal(api.pods.create).message.endswith("valid for localhost, hooks.system.svc, not other.system.svc")


def test_a_service_with_no_route_gives_a_warning_that_says_what_to_write(cluster, api, hooks):
    hooks.validating(client=service("hooks"), failurePolicy="Ignore")

    with pytest.warns(KvtestWarning, match=r'cluster.route_service\("system/hooks", port\)'):
        api.configmaps.create()
    cluster.route_service("system/hooks", hooks.port)
    api.configmaps.create("b")

    assert [each["name"] for each in hooks.requests] == ["b"]


def test_a_webhook_that_is_not_on_loopback_is_skipped(server):
    server.webhook_client.send = lambda posts: pytest.fail(f"{posts} was sent")
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["configmaps"]}
    common = {"rules": [rule], "admissionReviewVersions": ["v1"], "sideEffects": "None"}
    webhooks = [
        {"name": "a.example.com", "clientConfig": {"url": "https://localhost.invalid/a"}, **common},
        {"name": "b.example.com", "clientConfig": service("hooks"), **common},
    ]
    configurations = server.api.resource("admissionregistration.k8s.io/v1", "validatingwebhookconfigurations")
    configurations.but(namespace="").create(webhooks=webhooks)

    far, unrouted = server.api.configmaps.send("create", body=server.api.configmaps.new()).warnings

    assert far.startswith('kvtest skipped the webhook "a.example.com": it is at localhost.invalid')
    assert unrouted.startswith('kvtest skipped the webhook "b.example.com": its Service has no route')


@pytest.mark.parametrize(("name", "port"), [("hooks", 9443), ("system/hooks", "9443"), ("system/hooks", 0)])
def test_a_bad_route_is_refused(cluster, name, port):
    with pytest.raises(kvtest.UsageError, match=r"namespace/name|from 1 to 65535"):
        cluster.route_service(name, port)


def test_an_unreachable_webhook_follows_its_policy_until_the_block_ends(cluster, api, hooks, refusal):
    hooks.install("validating", hooks.webhook("strict"), hooks.webhook("lax", failurePolicy="Ignore"))

    cluster.faults.unreachable("lax.example.com")
    with cluster.faults.unreachable("strict.example.com") as outage:
        assert refusal(api.configmaps.create).message.endswith("connect: connection refused")
    api.configmaps.create()

    assert (hooks.called, outage.fired) == (["strict"], 1)
    assert "failed, and was ignored for create ConfigMap a" in cluster.timeline


def test_an_outage_that_no_call_met_fails_the_test():
    with (
        pytest.raises(AssertionError, match=r"no call was made to typo\.example\.com"),
        kvtest.FakeCluster() as cluster,
    ):
        cluster.faults.unreachable("typo.example.com")


def test_verdicts_and_patches_are_on_the_timeline_with_secrets_masked(cluster, api, hooks, refusal):
    cluster.need("fake-server")
    password = "correct-horse-battery"
    encoded = b64encode(password.encode()).decode()
    edits = ({"op": "add", "path": "/data", "value": {"key": encoded}}, {"op": "add", "path": "/type", "value": "mine"})
    hooks.mutating(lambda _: hooks.patch(*edits), on="secrets")
    hooks.validating(lambda _: {"allowed": False, "status": {"message": f"{password} is weak"}}, on="secrets")

    refusal(api.resource("v1", "secrets", "Secret").create)

    patched, denied = cluster.timeline.text(last=2).splitlines()[-2:]
    assert "edit.example.com" in patched
    assert "patched create Secret a: " in patched
    assert "type Opaque -> mine" in patched
    assert "denied create Secret a: " in denied
    assert denied.endswith(" is weak")
    assert password not in patched + denied
    assert encoded not in patched + denied
