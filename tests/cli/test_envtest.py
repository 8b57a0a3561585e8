"""`kvtest envtest`. With --kvtest-backend=apiserver, the tests that take `pair` run on the real binaries."""

import base64
import contextlib
import io
import json
import os
import shlex
import socket
import subprocess
import sys
from ipaddress import ip_address, ip_network
from pathlib import Path

import pytest
import trustme

from kvtest import cli
from kvtest.api.errors import UsageError
from kvtest.backends.apiserver import binaries
from kvtest.cli.stand_ins.reporting import MOST_SHOWN
from kvtest.plugin import backends, options
from tests.cli.envtest_pair import Pair, eventually

DEFAULT = "/api/v1/namespaces/default"
POD = {"metadata": {"generateName": "p-"}, "spec": {"containers": [{"name": "c", "image": "i"}]}}
DISABLED = "DefaultTolerationSeconds,Priority,RuntimeClass,TaintNodesByCondition,StorageObjectInUseProtection"


def make_assets(folder, *arguments):
    """Both the folder and the interpreter have awkward names."""
    python = folder / "it's $python"
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as printed:
        patch.setenv("XDG_CACHE_HOME", str(folder / "my cache"))
        patch.setattr(sys, "executable", str(python))
        assert cli.main(["envtest", *map(str, arguments)]) == 0
    return Path(printed.getvalue().removesuffix("\n"))


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    return make_assets(tmp_path_factory.mktemp("assets"))


@pytest.fixture(scope="module")
def pair(pytestconfig, assets, tmp_path_factory):
    if options.value(pytestconfig, "backend") == "apiserver":
        assets = backends.provider(pytestconfig).binaries(options.versions(pytestconfig)[-1]).folder
    with Pair(assets, tmp_path_factory.mktemp("pair") / "with spaces") as pair:
        (pair.folder / "tokens.csv").write_text('open-sesame,ali,1,"thieves,system:masters"\n')
        (pair.folder / "argparse.py").write_text("raise SystemExit('the folder of the suite was imported from')")
        pair.start_etcd()
        pair.start_apiserver(
            *("--service-cluster-ip-range", "10.96.8.0/24", f"--token-auth-file={pair.folder / 'tokens.csv'}"),
            *(f"--disable-admission-plugins={DISABLED}", "--disable-admission-plugins=NamespaceLifecycle,PodSecurity"),
            "--disable-admission-plugins=LimitRanger,ResourceQuota,MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
        )
        yield pair


def who(pair, **credentials):
    review = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
    _, answer = pair.call("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", review, **credentials)
    return answer["status"]["userInfo"]["username"], answer["status"]["userInfo"]["groups"]


def test_a_certificate_names_the_user_and_the_group_and_the_agent_names_the_manager(pair):
    assert who(pair, user=("jane", "readers")) == ("jane", ["readers", "system:authenticated"])
    created = pair.create(f"{DEFAULT}/configmaps", {"metadata": {"name": "managed"}, "data": {"a": "b"}})
    assert created["metadata"]["managedFields"][0]["manager"] == "suite.test"


def test_roles_decide_what_a_certificate_may_do(pair):
    status, refusal = pair.call("GET", f"{DEFAULT}/secrets", user=("joe", "auditors"))
    assert (status, refusal["message"]) == (
        403,
        'secrets is forbidden: User "joe" cannot list resource "secrets" in API group "" in the namespace "default"',
    )
    binding = {
        "metadata": {"name": "auditors"},
        "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "Group", "name": "auditors"}],
    }
    pair.create("/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings", binding)
    eventually(lambda: pair.call("GET", f"{DEFAULT}/secrets", user=("joe", "auditors"))[0] == 200)


def test_without_credentials_only_health_and_the_version_are_served(pair):
    assert [pair.call("GET", path, user=None)[0] for path in ("/healthz", "/livez", "/version")] == [200] * 3
    status, refusal = pair.call("GET", "/apis", user=None)
    assert (status, refusal["message"]) == (403, 'forbidden: User "system:anonymous" cannot get path "/apis"')
    assert pair.call("GET", f"{DEFAULT}/pods", user=None)[0] == 403
    # Everybody who is authenticated may do this.
    assert pair.call("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {"spec": {}}, user=None)[0] == 403
    assert pair.call("GET", "/healthz", user=None, token="made-up")[0] == 401


def test_a_certificate_from_another_authority_gets_nothing(pair):
    try:
        status, _ = pair.call("GET", f"{DEFAULT}/pods", authority=trustme.CA())
    except OSError:  # the fake ends the handshake
        status = 401
    assert status == 401


def test_tokens_come_from_the_file_and_from_the_issuer(pair):
    assert who(pair, user=None, token="open-sesame") == ("ali", ["thieves", "system:masters", "system:authenticated"])
    pair.create(f"{DEFAULT}/serviceaccounts", {"metadata": {"name": "robot"}})
    token = pair.create(f"{DEFAULT}/serviceaccounts/robot/token", {"spec": {}})["status"]["token"]
    claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    assert [claims["iss"]] == claims["aud"] == [f"https://127.0.0.1:{pair.port}/"]
    assert who(pair, user=None, token=token)[0] == "system:serviceaccount:default:robot"


def test_services_get_addresses_from_the_range(pair):
    eventually(lambda: pair.call("GET", f"{DEFAULT}/services/kubernetes")[0] == 200)
    assert pair.call("GET", f"{DEFAULT}/services/kubernetes")[1]["spec"]["clusterIP"] == "10.96.8.1"
    service = {"metadata": {"generateName": "s-"}, "spec": {"ports": [{"port": 80}]}}
    address = pair.create(f"{DEFAULT}/services", service)["spec"]["clusterIP"]
    assert ip_address(address) in ip_network("10.96.8.0/24")
    service["spec"]["clusterIP"] = "10.0.0.9"
    assert pair.call("POST", f"{DEFAULT}/services", service)[0] == 422


def test_disabled_plugins_do_nothing(pair):
    pod = POD | {"spec": POD["spec"] | {"priorityClassName": "none", "runtimeClassName": "none"}}
    assert not {"tolerations", "priority"} & set(pair.create("/api/v1/namespaces/nowhere/pods", pod)["spec"])
    assert "taints" not in pair.create("/api/v1/nodes", {"metadata": {"name": "n"}})["spec"]
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claim = pair.create(f"{DEFAULT}/persistentvolumeclaims", {"metadata": {"name": "c"}, "spec": spec})
    assert "finalizers" not in claim["metadata"]


def test_disabled_policies_and_webhooks_let_a_pod_in(pair):
    strict, labels = "/api/v1/namespaces/strict", {"pod-security.kubernetes.io/enforce": "restricted"}
    pair.create("/api/v1/namespaces", {"metadata": {"name": "strict", "labels": labels}})
    limits = [{"type": "Container", "default": {"cpu": "1"}}]
    pair.create(f"{strict}/limitranges", {"metadata": {"name": "l"}, "spec": {"limits": limits}})
    quota = pair.create(f"{strict}/resourcequotas", {"metadata": {"name": "q"}, "spec": {"hard": {"pods": "0"}}})
    quota["status"] = {"hard": {"pods": "0"}, "used": {"pods": "0"}}
    assert pair.call("PUT", f"{strict}/resourcequotas/q/status", quota)[0] == 200
    webhook = {
        "name": "broken.example.com",
        "clientConfig": {"url": f"https://127.0.0.1:{pair.etcd_port}/"},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    configuration = {"metadata": {"name": "broken"}, "webhooks": [webhook]}
    for phase in ("mutating", "validating"):
        pair.create(f"/apis/admissionregistration.k8s.io/v1/{phase}webhookconfigurations", configuration)
    assert pair.create(f"{strict}/pods", POD)["spec"]["containers"][0]["resources"] == {}


def test_a_second_pair_has_its_own_version_bundle_and_warnings_and_stops_cleanly(pair, tmp_path):
    warnings = tmp_path / "all warnings"
    assets = make_assets(tmp_path, "--k8s", "1.31", "--with", "kubernetes", "--warnings", warnings)
    with Pair(assets, tmp_path / "second") as second:
        second.start_etcd()
        second.start_apiserver("--authorization-mode=AlwaysAllow", "--service-cluster-ip-range=10.7.0.0/16")
        assert second.output_of("kube-apiserver") == second.output_of("etcd") == ""
        assert second.call("GET", "/version")[1]["minor"] == "31"
        assert (
            second.call("GET", f"{DEFAULT}/services/kubernetes", user=("nobody", "none"))[1]["spec"]["clusterIP"]
            == "10.7.0.1"
        )

        second.create("/api/v1/namespaces", {"metadata": {"name": "brief"}})
        brief = "/api/v1/namespaces/brief"
        assert pair.call("GET", brief)[0] == 404
        owner = second.create(f"{brief}/configmaps", {"metadata": {"name": "owner"}, "datum": {"a": "b"}})["metadata"]
        reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner["uid"]}
        second.create(f"{brief}/pods", POD | {"metadata": {"name": "p", "ownerReferences": [reference]}})
        eventually(lambda: second.call("GET", f"{brief}/pods/p")[1]["status"]["phase"] == "Running")
        assert second.call("GET", f"{brief}/pods/p/proxy")[0] == 501
        second.call("DELETE", f"{brief}/configmaps/owner")
        eventually(lambda: second.call("GET", f"{brief}/pods/p")[0] == 404)
        second.call("DELETE", brief)
        eventually(lambda: second.call("GET", brief)[0] == 404)
        assert second.ask_etcd("/v2/keys") == 501

        with second.connect() as watching:
            watching.request("GET", "/api/v1/pods?watch=true")
            watching.getresponse()
            second.apiserver.terminate()
            assert second.apiserver.wait() == 0
        second.start_apiserver("--feature-gates=Unheard=true")
        eventually(lambda: "second" in second.output_of("etcd"))
        second.etcd.terminate()
        assert second.etcd.wait() == 0

    dropped, refused, stored, ignored, restarted = warnings.read_text().splitlines()
    assert 'ConfigMap owner (create by suite.test): the server dropped the unknown field "datum"' in dropped
    assert refused.startswith("kvtest's kube-apiserver: get pods was refused: ")
    assert stored == "kvtest's etcd: a client was refused: this etcd stores nothing, and answers only /health"
    assert ignored == "kvtest's kube-apiserver: --feature-gates=Unheard=true is ignored: kvtest does not model it"
    assert restarted.endswith("a second kube-apiserver has started, and has none of the first one's objects")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere they go to the terminal")
@pytest.mark.parametrize("through_go", [False, True])
def test_warnings_reach_the_user_though_the_suite_discards_them(assets, tmp_path, through_go):
    flags = [f"--odd-{number}" for number in range(MOST_SHOWN + 2)]
    etcd = [str(assets / "etcd"), *flags]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        etcd.append(f"--listen-client-urls=http://127.0.0.1:{taken.getsockname()[1]}")
        command = [sys.executable, "-c", f"import subprocess; subprocess.run({etcd}, stderr=subprocess.DEVNULL)"]
        if through_go:
            (tmp_path / "go").symlink_to("/bin/sh")
            command = [tmp_path / "go", "-c", '"$@" 2>&1 | cat >/dev/null', "go", *command]
        shown = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr.splitlines()

    assert shown[0] == "kvtest's etcd: --odd-0=true is ignored: this etcd stores nothing"
    assert shown[MOST_SHOWN].startswith("kvtest's etcd: cannot start: ")
    assert shown[MOST_SHOWN + 1 :] == ["kvtest's etcd: and 2 more; `kvtest envtest --warnings FILE` keeps them all"]


def test_the_same_options_give_the_same_folder_with_the_kubectl_at_hand(tmp_path, stand_in):
    kubectl = stand_in("kubectl", "")
    folder = make_assets(tmp_path)
    assert (folder / "kubectl").resolve() == kubectl
    assert make_assets(tmp_path) == folder != make_assets(tmp_path, "--k8s", "1.31")


@pytest.mark.parametrize(("option", "value"), [("--k8s", "0.9"), ("--with", "kubernets")])
def test_a_mistake_is_refused_before_any_suite_runs(private_cache, capsys, option, value):
    assert cli.main(["envtest", option, value]) == 1
    printed = capsys.readouterr()
    assert (printed.out, value in printed.err) == ("", True)


def test_the_apiserver_back_end_does_not_take_them_for_real(assets, private_cache, monkeypatch):
    with pytest.raises(UsageError, match="holds the stand-ins of `kvtest envtest`"):
        binaries.find("1.34", [assets])
    monkeypatch.setenv("KUBEBUILDER_ASSETS", os.fspath(assets))
    with pytest.raises(binaries.Missing, match=r"KUBEBUILDER_ASSETS is of no use: .* holds the stand-ins"):
        binaries.find("1.34")
