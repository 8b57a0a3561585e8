"""Pod security, a limit range, a quota and policies for a run's namespace, and the wait until they are in force."""

import time
from functools import partial
from pathlib import Path

import yaml

from kvtest.api.errors import ApiError
from kvtest.api.wire import Caller, Request

GUARDS = ("pod-security", "limits", "quota", "policy")
_FILE = yaml.safe_load(Path(__file__).with_name("guards.yaml").read_text())
_SETUP = Caller("setup")
_PATIENCE_SECONDS = 30
_TOO_MANY_PORTS = {"type": "NodePort", "ports": [{"name": f"p{port}", "port": port} for port in range(1, 13)]}


def install_policies(send):
    for name, specs in _FILE["policies"].items():
        for resource, spec in (
            ("policies", specs["policy"]),
            ("policybindings", specs["binding"] | {"policyName": name}),
        ):
            target = ("admissionregistration.k8s.io/v1", f"validatingadmission{resource}")
            send(Request(_SETUP, "create", *target, body={"metadata": {"name": name}, "spec": spec}))


def guard(send, namespace, guards):
    """A real server admits by its caches, so each guard is tried until it refuses what it should."""

    create, wait_for_refusal = partial(_create, send, namespace), partial(_wait_for, send, namespace)
    for name in sorted(_FILE["labels"].keys() & guards):
        patch = {"metadata": {"labels": _FILE["labels"][name]}}
        send(Request(_SETUP, "patch", "v1", "namespaces", "", namespace, body=patch))
    container = {"name": "a", "image": "a"}
    if "pod-security" in guards:
        wait_for_refusal("violates PodSecurity", "pods", spec={"containers": [container], "hostPID": True})
    if "policy" in guards:
        wait_for_refusal("denied request: no db", "configmaps", labels={"tier": "db"})
    if "limits" in guards:
        create("limitranges", spec={"limits": _FILE["limits"]})
        wait_for_refusal(
            "maximum cpu", "pods", spec={"containers": [container | {"resources": {"limits": {"cpu": 9}}}]}
        )
    if "quota" in guards:
        hard = _FILE["quota"]
        create("resourcequotas", spec={"hard": hard})
        status = {"status": {"hard": hard, "used": dict.fromkeys(hard, "0")}}  # no controller runs
        send(Request(_SETUP, "patch", "v1", "resourcequotas", namespace, "setup", "status", status))
        wait_for_refusal("exceeded quota", "services", spec=_TOO_MANY_PORTS)


def lift_quota(send, namespace):
    """So that there is room for the object that ends a run."""
    send(Request(_SETUP, "patch", "v1", "resourcequotas", namespace, "setup", "status", {"status": {"hard": None}}))
    _wait_for(send, namespace, "admitted", "services", spec=_TOO_MANY_PORTS)


def _create(send, namespace, resource, params=(), labels=None, **sections):
    body = {"metadata": {"name": "setup", "labels": labels}, **sections}
    send(Request(_SETUP, "create", "v1", resource, namespace, body=body, params=dict(params)))


def _wait_for(send, namespace, words, resource, **content):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            _create(send, namespace, resource, {"dryRun": "All"}, **content)
            verdict = "admitted"
        except ApiError as error:
            verdict = error.message
        if words in verdict:
            return
        assert time.monotonic() < deadline, f"waited for {words!r}, and still got {verdict!r}"
        time.sleep(0.01)
