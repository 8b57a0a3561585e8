"""The real programs: etcd, kube-apiserver and, on request, kube-controller-manager. All listen on loopback alone."""

from __future__ import annotations

import json
import os
import secrets
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from kvtest.backends.apiserver.binaries import Binaries
from kvtest.backends.apiserver.etcd import Etcd
from kvtest.backends.apiserver.service_proxy import ServiceProxy
from kvtest.backends.real.polling import poll
from kvtest.backends.real.sandbox import Daemon, Sandbox, free_ports
from kvtest.cluster.call_faults import TEST
from kvtest.fakes.transports.certificates import loopback_certificate
from kvtest.runtime.http import HttpTransport

_STARTS = 3  # another process may take a port between our choosing and our binding it
_START_SECONDS = 180
_USERS = ("kvtest", TEST, "system:kube-controller-manager")
# Simulated nodes send no heartbeats. The other two add noise to every node and namespace.
_CONTROLLERS = "*,-node-lifecycle-controller,-ttl-controller,-root-ca-certificate-publisher-controller"
_LONGEST_FREEZE_SECONDS = 10


def start_control_plane(binaries: Binaries) -> ControlPlane:
    for _ in range(_STARTS - 1):
        with suppress(ChildProcessError):
            return ControlPlane(binaries)
    return ControlPlane(binaries)


class ControlPlane:
    def __init__(self, binaries: Binaries) -> None:
        """Returns once the API server is ready. Raises `ChildProcessError` if a program gave up."""
        self.binaries = binaries
        self.authority, self.certificate = loopback_certificate()
        self._tokens = {user: secrets.token_hex(16) for user in _USERS}
        self._port, etcd_port, peer_port = free_ports(3)
        with ExitStack() as cleanup:
            self._sandbox = cleanup.enter_context(closing(Sandbox()))
            self._authority_file = self._sandbox.write("ca.crt", self.authority.cert_pem.bytes())
            self.etcd = cleanup.enter_context(closing(Etcd(etcd_port)))
            self.services = cleanup.enter_context(closing(ServiceProxy()))
            self._etcd = self._run_etcd(peer_port)
            self._apiserver = self._run_apiserver()
            self.http = cleanup.enter_context(closing(HttpTransport(self.kubeconfig("kvtest"), impersonate=True)))
            self._await_ready()
            self._cleanup = cleanup.pop_all()
        self.controller_manager = ControllerManager(self._sandbox, binaries, self.kubeconfig(_USERS[-1]))

    @property
    def alive(self) -> bool:
        return self._etcd.alive and self._apiserver.alive

    @property
    def pids(self) -> tuple[int, int]:
        return self._etcd.pid, self._apiserver.pid

    def kubeconfig(self, user: str, namespace: str = "default") -> Path:
        # By path: the official client copies inline data to a file, which a killed process would leave behind.
        server = {"server": f"https://127.0.0.1:{self._port}", "certificate-authority": str(self._authority_file)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "kvtest",
            "clusters": [{"name": "kvtest", "cluster": server}],
            "users": [{"name": user, "user": {"token": self._tokens[user]}}],
            "contexts": [{"name": "kvtest", "context": {"cluster": "kvtest", "user": user, "namespace": namespace}}],
        }
        return self._sandbox.write(f"{user.rpartition(':')[2]}.kubeconfig", json.dumps(config).encode())

    def restart_apiserver(self) -> None:
        """Kills it without warning, and returns once its successor is ready."""
        self._apiserver.kill()
        self._apiserver = self._run_apiserver()
        self._await_ready()

    def close(self) -> None:
        self._cleanup.close()

    def _run_etcd(self, peer_port: int) -> Daemon:
        peer = f"http://127.0.0.1:{peer_port}"
        flags: dict[str, object] = {
            "data-dir": self._sandbox.folder / "etcd",
            "unsafe-no-fsync": "true",
            "listen-client-urls": self.etcd.url,
            "advertise-client-urls": self.etcd.url,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
            "heartbeat-interval": 20,  # it elects itself sooner
            "election-timeout": 100,
            "max-request-bytes": 32 << 20,  # a reset may restore several large CRDs at once
        }
        return self._sandbox.run(self.binaries.folder / "etcd", flags)

    def _run_apiserver(self) -> Daemon:
        write = self._sandbox.write
        key = write("server.key", self.certificate.private_key_pem.bytes())
        certificate = write("server.crt", self.certificate.cert_chain_pems[0].bytes())
        tokens = "".join(f"{token},{user},{user},system:masters\n" for user, token in self._tokens.items())
        flags: dict[str, object] = {
            "etcd-servers": self.etcd.url,
            "watch-cache": "false",  # resets rely on it, and the cache needs a newer etcd than many have
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            # Simulated nodes have no such address, so an exec or a log never makes the server dial their made-up IPs.
            "kubelet-preferred-address-types": "ExternalDNS",
            "secure-port": self._port,
            "tls-cert-file": certificate,
            "tls-private-key-file": key,
            "proxy-client-cert-file": certificate,  # what it shows to an aggregated API
            "proxy-client-key-file": key,
            "token-auth-file": write("tokens.csv", tokens.encode()),
            "authorization-mode": "RBAC",
            "allow-privileged": "true",
            "disable-admission-plugins": "ServiceAccount",
            "service-cluster-ip-range": "10.0.0.0/16",
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
        }
        return self._sandbox.run(
            self.binaries.folder / "kube-apiserver", flags, {**os.environ, **self.services.environment}
        )

    def _await_ready(self) -> None:
        def is_ready() -> bool:
            self._etcd.check_alive()
            self._apiserver.check_alive()
            return self.http.is_ready()

        poll(is_ready, "kube-apiserver to become ready", _START_SECONDS)


class ControllerManager:
    """It acts only while a test wants it. Between tests it is frozen, which is far quicker than starting it again."""

    def __init__(self, sandbox: Sandbox, binaries: Binaries, kubeconfig: Path) -> None:
        self._sandbox = sandbox
        self._binaries = binaries
        self._kubeconfig = kubeconfig
        self._program: Daemon | None = None
        self._frozen_at: float | None = None

    def run(self) -> None:
        if self._program is None:
            flags: dict[str, object] = {
                "kubeconfig": self._kubeconfig,
                "controllers": _CONTROLLERS,
                "secure-port": 0,
                "leader-elect": "false",
                "kube-api-qps": 5000,
                "kube-api-burst": 10000,
                "flex-volume-plugin-dir": self._sandbox.folder / "volume-plugins",
                "pvclaimbinder-sync-period": "1s",
            }
            self._program = self._sandbox.run(self._binaries.folder / "kube-controller-manager", flags)
        elif self._frozen_at is not None:
            self._program.thaw()
        self._frozen_at = None
        self._program.check_alive()

    def freeze(self) -> None:
        if self._program and self._frozen_at is None:
            self._program.freeze()
            self._frozen_at = time.monotonic()
        elif self._frozen_at and time.monotonic() - self._frozen_at > _LONGEST_FREEZE_SECONDS:
            self.kill()  # catching up would now take longer than starting afresh

    def kill(self) -> None:
        if self._program:
            self._program.kill()
        self._program = self._frozen_at = None
