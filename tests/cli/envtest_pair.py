"""Starts an etcd and a kube-apiserver from a folder, with the flags, files and health checks that Go's envtest uses."""

import http.client
import json
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack, closing, suppress

import trustme

ADMIN = ("admin", "system:masters")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def envtest_flags(folder, port, etcd_url, authority):
    """Writes the files that they name."""
    folder.mkdir(parents=True, exist_ok=True)
    serving = authority.issue_cert("127.0.0.1", "localhost")
    serving.cert_chain_pems[0].write_to_path(folder / "apiserver.crt")
    serving.private_key_pem.write_to_path(folder / "apiserver.key")
    authority.cert_pem.write_to_path(folder / "client-cert-auth-ca.crt")
    authority.cert_pem.write_to_path(folder / "sa-signer.crt")
    authority.private_key_pem.write_to_path(folder / "sa-signer.key")
    return [
        "--allow-privileged=true",
        "--authorization-mode=RBAC",
        "--bind-address=127.0.0.1",
        f"--cert-dir={folder}",
        f"--client-ca-file={folder / 'client-cert-auth-ca.crt'}",
        "--disable-admission-plugins=ServiceAccount",
        f"--etcd-servers={etcd_url}",
        f"--secure-port={port}",
        f"--service-account-issuer=https://127.0.0.1:{port}/",
        f"--service-account-key-file={folder / 'sa-signer.crt'}",
        f"--service-account-signing-key-file={folder / 'sa-signer.key'}",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]


class Pair(ExitStack):
    def __init__(self, assets, folder):
        super().__init__()
        self.assets, self.folder = assets, folder
        self.authority = trustme.CA()
        self.etcd_port, self.port = free_port(), free_port()
        self.flags = envtest_flags(folder, self.port, f"http://127.0.0.1:{self.etcd_port}", self.authority)

    def start_etcd(self):
        url = f"http://127.0.0.1:{self.etcd_port}"
        flags = [f"--advertise-client-urls={url}", f"--listen-client-urls={url}", f"--data-dir={self.folder / 'data'}"]
        self.etcd = self._start("etcd", [*flags, f"--listen-peer-urls=http://127.0.0.1:{free_port()}"])
        self._await(self.etcd, lambda: self.ask_etcd("/health"))

    def start_apiserver(self, *flags):
        # The watch cache needs a newer etcd than the real folder has, and a machine may have no route to advertise.
        for_real = ["--watch-cache=false", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"]
        self.apiserver = self._start("kube-apiserver", [*self.flags, *for_real, *flags])
        self._await(self.apiserver, lambda: self.call("GET", "/healthz", user=None)[0])

    def ask_etcd(self, path):
        with closing(http.client.HTTPConnection("127.0.0.1", self.etcd_port, timeout=30)) as connection:
            connection.request("GET", path)
            return connection.getresponse().status

    def connect(self, user=ADMIN, authority=None):
        tls = ssl.create_default_context()
        self.authority.configure_trust(tls)
        if user:
            (authority or self.authority).issue_cert(
                "client.test", common_name=user[0], organization_name=user[1]
            ).configure_cert(tls)
        return closing(http.client.HTTPSConnection("127.0.0.1", self.port, context=tls, timeout=30))

    def call(self, method, path, body=None, *, user=ADMIN, token=None, authority=None):
        headers = {"Content-Type": "application/json", "User-Agent": "suite.test/v0.0.0"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        with self.connect(user, authority) as connection:
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode()
        return response.status, json.loads(text) if text.startswith("{") else text

    def create(self, path, body):
        status, created = self.call("POST", path, body)
        assert status == 201, created
        return created

    def output_of(self, program):
        return (self.folder / f"{program}.log").read_text()

    def _start(self, program, flags):
        subprocess.run([self.assets / program, "--help"], check=True, capture_output=True)
        with (self.folder / f"{program}.log").open("w") as log:
            process = subprocess.Popen([self.assets / program, *flags], stdout=log, stderr=log, cwd=self.folder)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def _await(self, process, status):
        def is_healthy():
            assert process.poll() is None, self.output_of(process.args[0].name)
            with suppress(OSError):
                return status() == 200

        eventually(is_healthy)


def eventually(holds):
    """Polls, as a Go suite does: these are other processes, on the wall clock."""
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)
