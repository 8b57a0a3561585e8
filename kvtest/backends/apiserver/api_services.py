"""Serves each test's API groups to a real API server, which reaches them by APIServices, over HTTPS on loopback.

- The server authorizes each caller, and says who it is. So only the server, by its certificate, may connect.
- The APIServices go with the rest of the test's objects.
- Each is written to etcd as `Available` already. The server probes with five new connections after every write to
  one, so leaving the status to it would double that cost.
"""

from __future__ import annotations

import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from uuid import uuid4

import trustme

from kvtest.api.errors import AlreadyExists, ApiError, InternalError, NotSupported
from kvtest.api.frozen import Json
from kvtest.api.syntax.times import format_time
from kvtest.api.wire import Caller, Request, Response
from kvtest.backends.apiserver.etcd import Etcd
from kvtest.backends.real.polling import poll
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.http import payloads, routes
from kvtest.fakes.apiserver.http.handler import Reply, pass_on, refuse, refuse_unmodelled
from kvtest.fakes.apiserver.registry.aggregated import AggregatedVersion
from kvtest.fakes.transports.certificates import API_SERVICE
from kvtest.fakes.transports.sockets.exchanges import Exchange
from kvtest.fakes.transports.sockets.listener import HOST, Listener, tls_context
from kvtest.runtime.client import Client

_REGISTRATION = "apiregistration.k8s.io/v1"
_NAME, _NAMESPACE, _ = API_SERVICE.split(".")
_SERVICE = {
    "apiVersion": "v1",
    "kind": "Service",
    "metadata": {"name": _NAME},
    "spec": {"type": "ExternalName", "externalName": HOST},
}
_AVAILABLE = {"type": "Available", "status": "True", "reason": "Passed", "message": "all checks passed"}
_PROBER = "system:kube-aggregator"
_PROBE_SECONDS = 10


class ApiServices:
    def __init__(self, admin: Client, etcd: Etcd, authority: trustme.CA, certificate: trustme.LeafCert) -> None:
        self.served: dict[str, AggregatedVersion] = {}
        self._admin = admin
        self._etcd = etcd
        self._authority = b64encode(authority.cert_pem.bytes()).decode()
        self._on_bug: Callable[[BaseException], None] = lambda _: None
        self._probed: dict[str, threading.Event] = {}
        tls = tls_context(certificate)
        tls.verify_mode = ssl.CERT_REQUIRED
        tls.num_tickets = 0  # the server resumes no session
        authority.configure_trust(tls)
        self._server = Listener("kvtest-api-services", self._handle, tls)
        self._server.start()

    def add(self, versions: Sequence[AggregatedVersion], on_bug: Callable[[BaseException], None]) -> None:
        """Returns once the server passes its calls on."""
        self._on_bug = on_bug
        self._probed = {each.api_version: threading.Event() for each in versions}
        self.served |= {each.api_version: each for each in versions}
        with suppress(AlreadyExists):
            self._admin.send(Request(self._admin.caller, "create", "v1", "services", _NAMESPACE, body=_SERVICE))
        self._etcd.put_api_services([self._api_service(each, rank) for rank, each in enumerate(versions)])
        for each in versions:
            # Before its first probe, the server may yet miss the Service, and take back `Available` for a moment.
            self._probed[each.api_version].wait(_PROBE_SECONDS)
            poll(partial(self._is_passed_on, each), f"the server to take up {each.api_version}")

    def clear(self) -> None:
        self.served = {}
        self._on_bug = lambda _: None

    def close(self) -> None:
        self._server.close()

    def _api_service(self, served: AggregatedVersion, rank: int) -> Json:
        now, port = format_time(time.time()), int(self._server.url.rpartition(":")[2])
        return {
            "apiVersion": _REGISTRATION,
            "kind": "APIService",
            "metadata": {"name": _name_of(served), "uid": str(uuid4()), "creationTimestamp": now},
            "spec": {
                "group": served.group,
                "version": served.version,
                "service": {"namespace": _NAMESPACE, "name": _NAME, "port": port},
                "caBundle": self._authority,
                "groupPriorityMinimum": 1000,
                "versionPriority": 1000 - rank,
            },
            "status": {"conditions": [_AVAILABLE | {"lastTransitionTime": now}]},
        }

    def _is_passed_on(self, served: AggregatedVersion) -> bool:
        request = Request(self._admin.caller, "get", _REGISTRATION, "apiservices", name=_name_of(served))
        with suppress(ApiError):
            [available] = self._admin.send(request).body["status"]["conditions"]
            return available["status"] == "True" and bool(self._admin.transport.resources(served.api_version))
        return False

    def _handle(self, call: Exchange) -> None:
        call.reply(*self._reply(call, call.body()))

    def _reply(self, call: Exchange, body: bytes) -> Reply:
        try:
            return pass_on(self._answer(call, body))
        except ApiError as refusal:
            return refuse(refusal)
        except NotSupported as refusal:
            return refuse_unmodelled(refusal)
        except BaseException as bug:
            bug.add_note(f"Raised while answering {call.method} {call.target.partition('?')[0]}.")
            self._on_bug(bug)
            return refuse(InternalError(f"kvtest: {type(bug).__name__}: {bug}"))

    def _answer(self, call: Exchange, body: bytes) -> Response:
        (path, params), headers = routes.split_target(call.target), call.headers
        served = self.served.get("/".join(path[1:3]))
        if served is None:
            raise statuses.no_such_path()
        user, agent = headers.get("x-remote-user", ""), headers.get("user-agent", "").partition("/")[0]
        groups = tuple(value for name, value in call.header_lines if name == "x-remote-group")
        caller = Caller(agent or user, user, groups)
        request = routes.resource_request(caller, call.method, path, params, self.served)
        if request is None:
            if user == _PROBER and (probed := self._probed.get(served.api_version)):
                probed.set()
            return Response(200, served.resource_list)
        payloads.read_any_body(request, headers.get("content-type", ""), body)
        return served.answer(request)


def _name_of(served: AggregatedVersion) -> str:
    return f"{served.version}.{served.group}"
