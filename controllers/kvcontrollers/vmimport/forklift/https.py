"""The route to a real inventory: TLS 1.2 or later, trusting nobody but Forklift's own authority."""

from __future__ import annotations

import base64
import re
import ssl
from collections.abc import Mapping

from kvcontrollers.vmimport.forklift.inventory import InventoryError, Reply, Untrusted
from kvcontrollers.vmimport.settings import Settings
from kvtest.api.core import Secret
from kvtest.runtime import Client

CERTIFICATE_SECRET = "forklift-inventory-serving-cert"
LARGEST_REPLY = 16 << 20


class HttpsRoute:
    def __init__(self, settings: Settings, client: Client) -> None:
        self._settings = settings
        self._client = client

    def token(self) -> str:
        self._base_url()
        path = self._settings.token_file
        try:
            token = path.read_text(encoding="ascii", errors="replace").strip()
        except OSError as error:
            raise InventoryError(f"cannot read the token in {path}: {error.strerror}") from None
        if not re.fullmatch("[!-~]+", token):  # http.client would refuse it too, but quote it
            raise InventoryError(f"{path} does not hold a token")
        return token

    def authority(self) -> str:
        key = f"{self._settings.forklift_namespace}/{CERTIFICATE_SECRET}"
        encoded = self._client.get(Secret, key).data.get("ca.crt")
        if not encoded:
            raise InventoryError(f"Secret {key} has no ca.crt")
        return base64.b64decode(encoded).decode("ascii", errors="ignore")

    def get(self, path: str, headers: Mapping[str, str], authority: str) -> Reply:
        import urllib3

        url, timeout = self._base_url() + path, self._settings.inventory_timeout
        # No retries means no redirects either, so the token goes to this one server.
        with urllib3.PoolManager(ssl_context=_trusting(authority), retries=False, timeout=timeout) as pool:
            try:
                with pool.request("GET", url, headers=dict(headers), preload_content=False) as response:
                    reply = Reply(response.status, response.headers, response.read(LARGEST_REPLY + 1))
            except urllib3.exceptions.SSLError:
                raise Untrusted("the inventory's certificate could not be verified") from None
            except urllib3.exceptions.HTTPError as error:
                raise InventoryError(f"the inventory did not answer ({type(error).__name__})") from None
        if len(reply.body) > LARGEST_REPLY:
            raise InventoryError(f"the inventory's answer is larger than {LARGEST_REPLY >> 20} MiB")
        return reply

    def _base_url(self) -> str:
        url = self._settings.inventory_url
        if not re.match(r"https://([\w.-]+|\[[0-9A-Fa-f:]+\])(:\d+)?(/|$)", url):
            raise InventoryError("no https URL is configured for the inventory")
        return url.rstrip("/")


def _trusting(authority: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    try:
        context.load_verify_locations(cadata=authority)
    except (ssl.SSLError, ValueError):
        raise Untrusted(f"ca.crt of Secret {CERTIFICATE_SECRET} is not a PEM certificate") from None
    return context
