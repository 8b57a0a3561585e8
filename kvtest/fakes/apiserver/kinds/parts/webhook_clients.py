"""How to reach a webhook, as admission configurations and CRDs both say it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Record, Scope, holds, optional, required
from kvtest.schema import names
from kvtest.schema.fields import Invalid, Required, quote

_FORMAT = "; desired format: https://host[/path]"
_URL = re.compile(
    r"(?:(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*):)?(?://(?:(?P<user>[^/?#]*)@)?(?P<host>[^/?#]*))?"
    r"(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.DOTALL,
)


def client_config(config: Json, path: str, scope: Scope) -> Problems:
    if ("url" in config) == ("service" in config):
        yield Required(path, "exactly one of url or service is required")
    elif "url" in config:
        yield from _url(config["url"], f"{path}.url")
    else:
        yield from _SERVICE(config["service"], f"{path}.service", scope)


def review_versions(versions: Sequence[str], path: str, scope: Scope) -> Problems:
    seen = set()
    for index, version in enumerate(versions):
        if version in seen:
            yield Invalid(f"{path}[{index}]", version, "duplicate version")
        else:
            yield from names.check(names.dns_1035_label, version, f"{path}[{index}]")
        seen.add(version)
    if seen.isdisjoint(("v1", "v1beta1")):
        yield Invalid(path, versions, "must include at least one of v1, v1beta1")


def _url(url: str, path: str) -> Problems:
    match = _URL.fullmatch(url)
    assert match is not None  # every part is optional
    parts = match.groupdict("")
    if problem := _syntax_error(url, parts["host"], parts["path"]):
        yield Required(path, f"url must be a valid URL: parse {quote(url)}: {problem}{_FORMAT}")
        return
    if parts["scheme"].lower() != "https":
        yield Invalid(path, parts["scheme"].lower(), f"'https' is the only allowed URL scheme{_FORMAT}")
    if not parts["host"]:
        yield Invalid(path, "", f"host must be specified{_FORMAT}")
    if match["user"] is not None:
        yield Invalid(path, parts["user"], "user information is not permitted in the URL")
    for part, what in (("fragment", "fragments"), ("query", "query parameters")):
        if parts[part]:
            yield Invalid(path, parts[part], f"{what} are not permitted in the URL")


def _syntax_error(url: str, host: str, path: str) -> str:
    if re.search(r"[\x00-\x1f\x7f]", url):
        return "net/url: invalid control character in URL"
    if url.startswith(":"):
        return "missing protocol scheme"
    if host.startswith("[") and "]" not in host:
        return "missing ']' in host"
    _, colon, port = host.rpartition("]")[2].rpartition(":")
    if colon and not re.fullmatch("[0-9]*", port):
        return f"invalid port {quote(colon + port)} after host"
    if odd := re.search(r"[ \\^`{|}]", host):
        return f"invalid character {quote(odd[0])} in host name"
    escape = re.search("%(?![0-9A-Fa-f]{2}).{0,2}", path)
    return f"invalid URL escape {quote(escape[0])}" if escape else ""


def _service_path(text: str, path: str, scope: Scope) -> Problems:
    if text in ("", "/"):
        return
    if not text.startswith("/"):
        yield Invalid(path, text, "must start with a '/'")
    for index, segment in enumerate(text[1:].removesuffix("/").split("/")):
        if not segment:
            yield Invalid(path, text, f"segment[{index}] may not be empty")
        else:
            yield from (Invalid(path, text, f"segment[{index}]: {each}") for each in names.dns_subdomain(segment))


_SERVICE = Record(
    required("namespace", shown="name"),  # a real server mixes the two up
    required("name", shown="namespace"),
    optional("port", holds(lambda port: 0 < port < 2**16, "port is not valid: must be between 1 and 65535, inclusive")),
    optional("path", _service_path),
)
