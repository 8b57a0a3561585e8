"""The server's side of a call to a webhook. The bytes are carried by a `send` function that the server is handed.

- Only loopback is ever called: a URL that names it, or a Service that has been routed to a port there.
- Whatever goes wrong with a call comes back as a `CallFailed`, in the real server's words.
"""

from __future__ import annotations

import base64
import ipaddress
import json
import posixpath
import re
import uuid
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple, TypeAlias
from urllib.parse import quote, unquote

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.webhooks.answers import Answer, CallFailed

SKIPPED = "kvtest skipped the webhook "
"""How the warning about a webhook that cannot be called begins."""


class Post(NamedTuple):
    """One HTTPS request."""

    address: str
    """A loopback IP address."""
    port: int
    host: str
    """The Host header, whose name the certificate must have."""
    target: str
    authorities: bytes
    """The `caBundle`, as PEM."""
    body: bytes
    seconds: int

    def failure(self, why: str) -> CallFailed:
        return CallFailed(f'Post "https://{self.host}{self.target}": {why}')

    def refused(self) -> CallFailed:
        address = f"[{self.address}]" if ":" in self.address else self.address
        return self.failure(f"dial tcp {address}:{self.port}: connect: connection refused")


Send: TypeAlias = Callable[[Sequence[Post]], Sequence[Answer | CallFailed]]
"""Makes the requests side by side, and returns once each has its outcome."""


class Question(NamedTuple):
    webhook: str
    """Its name. A conversion webhook goes by its CRD's."""
    client_config: Json
    review: Json
    seconds: int


class Verdict(NamedTuple):
    """What came of asking an admission webhook."""

    webhook: str
    request: Json
    """The AdmissionRequest."""
    outcome: str
    """Such as `allowed`."""
    why: str = ""
    patched: Json | None = None


class WebhookClient:
    def __init__(self) -> None:
        self.send: Send | None = None
        self.routes: dict[str, int] = {}
        """The loopback port of each Service, by `namespace/name`."""
        self.is_cut_off: Callable[[str], bool] = lambda _: False
        """Asked before each call, with the webhook's name."""
        self.on_verdict: Callable[[Verdict], None] = lambda _: None
        self.on_skip: Callable[[str], None] = lambda _: None

    def obstacle(self, client_config: Json) -> str:
        """Why that webhook is never called, with what to do about it. Empty if it is called."""
        if self.send is None:
            return "this server was given no way to call one"
        if "url" in client_config:
            host = _split(client_config["url"])[1]
            return "" if _loopback_address(host) else not_loopback(host)
        service = _service_key(client_config["service"])
        return "" if service in self.routes else not_routed(service)

    def ask(self, questions: Sequence[Question]) -> list[Answer | CallFailed]:
        """Blocks, so the store's lock must not be held. None of the webhooks may have an `obstacle`."""
        assert self.send is not None
        posts = [(self._post(question), self.is_cut_off(question.webhook)) for question in questions]
        outcomes = iter(self.send([post for post, is_cut_off in posts if not is_cut_off]))
        return [post.refused() if is_cut_off else next(outcomes) for post, is_cut_off in posts]

    def _post(self, question: Question) -> Post:
        config = question.client_config
        if service := config.get("service"):
            address, port = "127.0.0.1", self.routes[_service_key(service)]
            host, path = f"{service['name']}.{service['namespace']}.svc:{service['port']}", service.get("path", "")
        else:
            host, name, port, path = _split(config["url"])
            address = _loopback_address(name)
        cleaned = quote(posixpath.normpath(f"/{path.lstrip('/')}"), safe="/$&+,:;=@")  # envtest doubles the slash
        authorities = base64.b64decode(config.get("caBundle", ""))
        body = json.dumps(question.review, separators=(",", ":")).encode()
        return Post(address, port, host, f"{cleaned}?timeout={question.seconds}s", authorities, body, question.seconds)


def new_review(group: str, kind: str, versions: Sequence[str], request: Json, random: Random) -> Json:
    """In the first of the webhook's `versions` that the server knows."""
    version = next(each for each in versions if each in ("v1", "v1beta1"))
    uid = str(uuid.UUID(int=random.getrandbits(128), version=4))
    return {"kind": kind, "apiVersion": f"{group}/{version}", "request": {"uid": uid, **request}}


def not_loopback(host: str) -> str:
    return f"it is at {host}, and only loopback is called. Give it a URL at 127.0.0.1"


def not_routed(service: str) -> str:
    advice = f'cluster.route_service("{service}", port), or kvtest serve --route-service {service}=PORT'
    return f"its Service has no route. Say where it listens with {advice}"


def _split(url: str) -> tuple[str, str, int, str]:
    """The host as it is written, its name, its port and the path, of a URL that has passed validation."""
    host, _, path = url.partition("//")[2].rstrip("?#").partition("/")
    name, port = re.split(r":(?=[0-9]*\Z)|\Z", host, maxsplit=1)
    return host, name.strip("[]").lower(), int(port[:9] or 443), unquote(path)


def _service_key(service: Json) -> str:
    return f"{service['namespace']}/{service['name']}"


def _loopback_address(host: str) -> str:
    """Empty for any other host. No name is looked up."""
    try:
        return host if ipaddress.ip_address(host).is_loopback else ""
    except ValueError:
        return "127.0.0.1" if host == "localhost" else ""
