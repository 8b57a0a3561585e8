"""Serves one test's API groups to a real API server, which reaches them by APIServices, over HTTPS on loopback.

- The server authorizes each caller, and says who it is. So only the server, by its certificate, may connect.
- The APIServices go with the rest of the test's objects.
"""

from __future__ import annotations

import asyncio
import ssl
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import trustme
from aiohttp import web

from kvtest.api.errors import AlreadyExists, ApiError, InternalError, NotSupported
from kvtest.api.frozen import Json
from kvtest.api.wire import Caller, Request, Response
from kvtest.backends.real.polling import poll
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.http import payloads, routes
from kvtest.fakes.apiserver.http.handler import Reply, pass_on, refuse, refuse_unmodelled
from kvtest.fakes.apiserver.registry.aggregated import AggregatedVersion
from kvtest.fakes.transports.certificates import API_SERVICE
from kvtest.fakes.transports.loopback import HOST, LoopbackServer, tls_context
from kvtest.runtime.client import Client

_REGISTRATION = "apiregistration.k8s.io/v1"


class ApiServices:
    def __init__(
        self,
        admin: Client,
        authority: trustme.CA,
        certificate: trustme.LeafCert,
        on_bug: Callable[[BaseException], None],
    ) -> None:
        self.served: dict[str, AggregatedVersion] = {}
        self._admin = admin
        self._authority = b64encode(authority.cert_pem.bytes()).decode()
        self._on_bug = on_bug
        tls = tls_context(certificate)
        tls.verify_mode = ssl.CERT_REQUIRED
        authority.configure_trust(tls)
        self._server = LoopbackServer("kvtest-api-services", self._handle, tls)
        self._server.start()

    def add(self, versions: Sequence[AggregatedVersion]) -> None:
        """Returns once the server passes its calls on."""
        self.served |= {each.api_version: each for each in versions}
        name, namespace, _ = API_SERVICE.split(".")
        with suppress(AlreadyExists):
            self._create("v1", "Service", name, {"type": "ExternalName", "externalName": HOST}, namespace)
        service = {"namespace": namespace, "name": name, "port": int(self._server.url.rpartition(":")[2])}
        for rank, each in enumerate(versions):
            spec = {"group": each.group, "version": each.version, "service": service, "caBundle": self._authority}
            priorities = {"groupPriorityMinimum": 1000, "versionPriority": 1000 - rank}
            self._create(_REGISTRATION, "APIService", f"{each.version}.{each.group}", spec | priorities)
        poll(lambda: all(map(self._is_passed_on, self.served)), f"the server to take up {versions[0].group}")

    def close(self) -> None:
        self._server.close()

    def _create(self, api_version: str, kind: str, name: str, spec: Json, namespace: str = "") -> None:
        body = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}
        self._admin.send(Request(self._admin.caller, "create", api_version, f"{kind.lower()}s", namespace, body=body))

    def _is_passed_on(self, api_version: str) -> bool:
        with suppress(ApiError):
            return bool(self._admin.transport.resources(api_version))
        return False

    async def _handle(self, call: web.BaseRequest) -> web.Response:
        reply = await asyncio.wrap_future(self._server.in_thread(partial(self._reply, call, await call.content.read())))
        return web.Response(status=reply.code, headers=reply.headers, body=reply.body)

    def _reply(self, call: web.BaseRequest, body: bytes) -> Reply:
        try:
            return pass_on(self._answer(call, body))
        except ApiError as refusal:
            return refuse(refusal)
        except NotSupported as refusal:
            return refuse_unmodelled(refusal)
        except BaseException as bug:
            bug.add_note(f"Raised while answering {call.method} {call.path}.")
            self._on_bug(bug)
            return refuse(InternalError(f"kvtest: {type(bug).__name__}: {bug}"))

    def _answer(self, call: web.BaseRequest, body: bytes) -> Response:
        path, headers = call.path.strip("/").split("/"), call.headers
        served = self.served.get("/".join(path[1:3]))
        if served is None:
            raise statuses.no_such_path()
        user, agent = headers.get("X-Remote-User", ""), headers.get("User-Agent", "").partition("/")[0]
        caller = Caller(agent or user, user, tuple(headers.getall("X-Remote-Group", ())))
        request = routes.resource_request(caller, call.method, path, dict(call.query), self.served)
        if request is None:
            return Response(200, served.resource_list)
        payloads.read_any_body(request, headers.get("Content-Type", ""), body)
        return served.answer(request)
