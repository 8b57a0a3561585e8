"""Carries the fake server's calls to webhooks, over TLS on loopback.

- A call ends within its time-out, in real seconds, whatever the webhook does. No redirect or proxy is followed.
- Calls are made on one thread of its own, which keeps connections open. After `close`, none remains.
"""

from __future__ import annotations

import asyncio
import ssl
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache

import aiohttp
from yarl import URL

from kvtest.fakes.apiserver.webhooks.answers import Answer, BadBundle, CallFailed
from kvtest.fakes.apiserver.webhooks.client import Post
from kvtest.fakes.transports.real_time_loop import RealTimeLoop

_MOST_BYTES = 256 * 2**20
_WRONG_NAME = {62: "DNS", 64: "IP Address"}
_CERTIFICATE_PROBLEMS = {
    9: "certificate has expired or is not yet valid",
    10: "certificate has expired or is not yet valid",
    26: "certificate specifies an incompatible key usage",
}
"""Both are by OpenSSL's number."""


class WebhookCalls:
    def __init__(self) -> None:
        self._loop = RealTimeLoop()
        self._session: aiohttp.ClientSession | None = None
        self._closing = asyncio.Event()
        self.thread = threading.Thread(target=self._run, name="kvtest-webhook-calls", daemon=True)
        self.thread.start()

    def start(self, posts: Sequence[Post]) -> list[Future[Answer | CallFailed]]:
        return [asyncio.run_coroutine_threadsafe(self._outcome(post), self._loop) for post in posts]

    def close(self) -> None:
        """Calls that are under way fail at once."""
        self._loop.call_soon_threadsafe(self._closing.set)
        self.thread.join()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop, debug=False) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        await self._closing.wait()
        await self._loop.abort_connections()
        if self._session:
            await self._session.close()

    async def _outcome(self, post: Post) -> Answer | CallFailed:
        try:
            async with asyncio.timeout(post.seconds):
                return await self._exchange(post)
        except TimeoutError:
            return post.failure("context deadline exceeded")
        except asyncio.CancelledError:
            return post.failure("context canceled")
        except aiohttp.ClientConnectorCertificateError as error:
            problem = await _certificate_problem(post, getattr(error.certificate_error, "verify_code", 0))
            return post.failure(f"tls: failed to verify certificate: x509: {problem}")
        except aiohttp.ClientSSLError:
            return post.failure("http: server gave HTTP response to HTTPS client")
        except aiohttp.ClientConnectorError:
            return post.refused()
        except aiohttp.ClientError:
            return post.failure("EOF")
        except (ssl.SSLError, ValueError) as error:
            return post.failure(str(error))

    async def _exchange(self, post: Post) -> Answer | CallFailed:
        try:
            tls = _tls(post.authorities, _name(post))
        except (ssl.SSLError, ValueError):
            return BadBundle()
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar()
        )
        origin = URL.build(scheme="https", host=post.address, port=post.port)
        async with self._session.post(
            URL(f"{origin}{post.target}", encoded=True),
            data=post.body,
            headers={
                "Host": post.host,
                "Content-Type": "application/json",
                "Accept": "application/json, */*",
                "User-Agent": "kube-apiserver-admission",
            },
            ssl=tls,
            server_hostname=_name(post),
            allow_redirects=False,
        ) as response:
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > _MOST_BYTES:
                    return post.failure("the response is too large")
            media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
            return Answer(response.status, media_type, bytes(body))


async def _certificate_problem(post: Post, code: int) -> str:
    if code not in _WRONG_NAME:
        return _CERTIFICATE_PROBLEMS.get(code, "certificate signed by unknown authority")
    names = []
    with suppress(OSError):  # a refused certificate is not shown to us, so ask again
        async with asyncio.timeout(1):
            _, writer = await asyncio.open_connection(post.address, post.port, ssl=_tls(post.authorities, ""))
        alternatives = writer.get_extra_info("peercert").get("subjectAltName", ())
        names = [name for sort, name in alternatives if sort == _WRONG_NAME[code]]
        writer.transport.abort()
    if names:
        return f"certificate is valid for {', '.join(names)}, not {_name(post)}"
    if _WRONG_NAME[code] == "DNS":
        return f"certificate is not valid for any names, but wanted to match {_name(post)}"
    return f"cannot validate certificate for {_name(post)} because it doesn't contain any IP SANs"


def _name(post: Post) -> str:
    return URL(f"https://{post.host}").host or ""


@lru_cache(maxsize=64)
def _tls(authorities: bytes, name: str) -> ssl.SSLContext:
    """One for each `name`, so that a connection that was verified for one Service is never reused for another."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # envtest's caBundle is the leaf itself
    context.check_hostname = bool(name)
    context.hostname_checks_common_name = False
    if authorities:
        context.load_verify_locations(cadata=authorities.decode("ascii", errors="ignore"))
    return context
