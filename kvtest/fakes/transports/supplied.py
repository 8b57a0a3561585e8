"""Serving with somebody else's certificates and tokens, as kube-apiserver does when it is given them."""

from __future__ import annotations

import csv
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kvtest.api.errors import UsageError
from kvtest.api.wire import Caller
from kvtest.fakes.transports.sockets.exchanges import Exchange

_ANONYMOUS = Caller("", "system:anonymous", ("system:unauthenticated",))


class Supplied:
    def __init__(self, host: str, certificate: Path, key: Path) -> None:
        """`host` is a loopback address."""
        self.host = host
        self.allows_anonymous = True
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tokens: dict[str, Caller] = {}
        with _reading(f"the serving certificate {certificate} and its key {key}"):
            self.tls.load_cert_chain(certificate, key, password="")

    def trust_clients_of(self, authority: Path) -> None:
        with _reading(f"the clients' certificate authority {authority}"):
            self.tls.load_verify_locations(authority)
        self.tls.verify_mode = ssl.CERT_OPTIONAL

    def read_tokens(self, path: Path) -> None:
        with _reading(f"the tokens in {path}"):
            rows = list(filter(None, csv.reader(path.read_text(encoding="utf-8").splitlines())))
        if any(len(row) < 3 for row in rows):
            raise UsageError(f'each line of {path} must be token,user,uid or token,user,uid,"group,group"')
        for token, user, _, *rest in rows:
            self._tokens[f"Bearer {token}"] = _authenticated(user, rest[0].split(",") if rest else [])

    def identify(self, exchange: Exchange) -> Caller | None:
        """By the client's certificate, which TLS has verified, or else by its token."""
        certificate: Any = exchange.connection.socket.getpeercert() or {}
        subject = [pair for part in certificate.get("subject", ()) for pair in part]
        if user := dict(subject).get("commonName"):
            return _authenticated(user, [value for key, value in subject if key == "organizationName"])
        if authorization := exchange.headers.get("authorization"):
            return self._tokens.get(authorization)
        return _ANONYMOUS if self.allows_anonymous else None


def _authenticated(user: str, groups: list[str]) -> Caller:
    return Caller("", user, tuple(dict.fromkeys((*groups, "system:authenticated"))))


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, csv.Error) as error:
        raise UsageError(f"cannot read {what}: {error}") from None
