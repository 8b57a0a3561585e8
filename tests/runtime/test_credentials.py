"""Every address here is on loopback, and the pod's files are the test's own."""

import json
import os
import ssl
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from kvcontrollers import command
from kvtest import UsageError
from kvtest.clients import guard
from kvtest.runtime import credentials
from kvtest.runtime.credentials import find_credentials
from kvtest.runtime.http import HttpTransport


@pytest.fixture(autouse=True)
def pod(tmp_path, monkeypatch):
    (tmp_path / "token").write_text("of-the-pod")
    (tmp_path / "ca.crt").write_text("PEM")
    monkeypatch.setattr(credentials, "_SERVICE_ACCOUNT", tmp_path)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", "1")
    monkeypatch.delenv("KUBECONFIG", raising=False)
    with guard.overridden(False):  # or it would stand between the test and its own pod
        yield tmp_path


def kubeconfig(path, **user):
    config = {
        "current-context": "c",
        "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:2"}}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
    }
    path.write_text(json.dumps(config))
    return path


def test_a_named_file_comes_before_the_variable_and_that_before_the_pod(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", f"{tmp_path / 'missing'}{os.pathsep}{tmp_path / 'listed'}")
    assert find_credentials(None).authorization() == "Bearer of-the-pod"

    kubeconfig(tmp_path / "listed", token="listed")
    assert find_credentials(None).authorization() == "Bearer listed"
    assert find_credentials(kubeconfig(tmp_path / "named", token="named")).authorization() == "Bearer named"


def test_inside_a_test_the_pod_is_not_found():
    with guard.overridden(True):
        assert "kvtest-has-no-cluster-here" in find_credentials(None).configuration.host


def test_a_token_file_comes_before_a_token(tmp_path):
    found = find_credentials(kubeconfig(tmp_path / "config", token="old", tokenFile=str(tmp_path / "token")))

    assert found.authorization() == "Bearer of-the-pod"


def test_a_blank_token_file_is_refused(pod):
    (pod / "token").write_text("\n")

    with pytest.raises(UsageError, match="token is empty"):
        find_credentials(None)


def test_outside_a_pod_the_command_says_how_to_name_a_cluster(monkeypatch, capsys):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST")
    monkeypatch.setattr(command.signal, "signal", lambda *_: None)
    monkeypatch.setattr(command.logging, "basicConfig", lambda **_: None)

    assert command.main([]) == 1
    assert "no cluster was found: name a kubeconfig, set KUBECONFIG, or run in a pod" in capsys.readouterr().err


class Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.headers["Authorization"].encode())

    def log_message(self, *_):
        pass


def test_in_a_pod_it_trusts_the_mounted_authority_and_follows_the_mounted_token(pod, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(pod / "ca.crt")

    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(server.server_port))
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        try:
            with closing(HttpTransport(None)) as http:
                assert http.read("/") == b"Bearer of-the-pod"
                (pod / "token").write_text("rotated")
                assert http.read("/") == b"Bearer rotated"
        finally:
            server.shutdown()
