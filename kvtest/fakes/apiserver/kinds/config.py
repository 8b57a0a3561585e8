"""ConfigMap, Secret and ServiceAccount."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, column, reads, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, dig, unchanged
from kvtest.fakes.apiserver.kinds.parts.syntax import config_key
from kvtest.schema import names
from kvtest.schema.fields import Forbidden, Invalid, Required, TooLong

_MOST_BYTES = 1024 * 1024
_LOCKED = "field is immutable when `immutable` is set"
_ACCOUNT_NAME = "kubernetes.io/service-account.name"
_MOUNTABLE = "kubernetes.io/enforce-mountable-secrets"
# The keys that each type of secret must hold.
_NEEDED_KEYS = {
    "kubernetes.io/tls": ("tls.crt", "tls.key"),
    "kubernetes.io/dockercfg": (".dockercfg",),
    "kubernetes.io/dockerconfigjson": (".dockerconfigjson",),
}


def _keys(data: Json, path: str) -> Problems:
    for key in data:
        if config_key(key):
            yield from names.check(config_key, key, f"{path}[{key}]")


def _decoded_size(data: Json) -> int:
    return sum(len((value or "").rstrip("=")) * 3 // 4 for value in data.values())


def _locked(obj: Json, old: Json, *keys: str) -> Problems:
    if old.get("immutable"):
        yield from (Forbidden(key, _LOCKED) for key in ("immutable", *keys) if obj.get(key) != old.get(key))


class ConfigMap(Kind):
    columns = (NAME, column("Data", lambda obj: len(obj.get("data", ())) + len(obj.get("binaryData", ()))), AGE)

    def validate_create(self, obj: Json, context: WriteContext) -> Problems:
        data, binary = obj.get("data", EMPTY), obj.get("binaryData", EMPTY)
        yield from _keys(data, "data")
        for key in binary:
            if key in data:
                yield Invalid(f"data[{key}]", key, "duplicate of key present in binaryData")
        yield from _keys(binary, "binaryData")
        if sum(len(value.encode(errors="replace")) for value in data.values()) + _decoded_size(binary) > _MOST_BYTES:
            yield TooLong("[]", _MOST_BYTES, context.minor)

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        yield from _locked(obj, old, "data", "binaryData")
        yield from self.validate_create(obj, context)


def _encode_strings(secret: Json) -> None:
    for key, value in secret.pop("stringData", EMPTY).items():
        secret.setdefault("data", {})[key] = base64.b64encode(value.encode(errors="replace")).decode()


def _json_object(encoded: str, path: str) -> Problems:
    content = base64.b64decode(encoded or "").decode(errors="replace")
    try:
        if isinstance(json.loads(content), dict | None):
            return
        why = "json: cannot unmarshal into Go value of type map[string]interface {}"
    except RecursionError:
        why = "exceeded max depth"
    except json.JSONDecodeError as error:
        found = content[error.pos : error.pos + 1]
        why = f"invalid character '{found}' looking for beginning of value" if found else "unexpected end of JSON input"
    yield Invalid(path, "<secret contents redacted>", why)


def _suits_type(secret: Json) -> Problems:
    kind, data = secret["type"], secret.get("data", EMPTY)
    for key in _NEEDED_KEYS.get(kind, ()):
        if key not in data:
            yield Required(f"data[{key}]")
        elif key.startswith(".docker"):
            yield from _json_object(data[key], f"data[{key}]")
    if kind == "kubernetes.io/basic-auth" and "username" not in data and "password" not in data:
        yield Required("data[username]")
        yield Required("data[password]")
    elif kind == "kubernetes.io/ssh-auth" and not data.get("ssh-privatekey"):
        yield Required("data[ssh-privatekey]")
    elif kind == "kubernetes.io/service-account-token" and not dig(secret, "metadata.annotations", {}).get(
        _ACCOUNT_NAME
    ):
        yield Required(f"metadata.annotations[{_ACCOUNT_NAME}]")


class Secret(Kind):
    defaults = Defaults(_encode_strings, type="Opaque")
    selectable = {"type": reads("type")}
    columns = (NAME, shown("Type", "type"), column("Data", lambda secret: len(secret.get("data", ()))), AGE)

    def validate_create(self, obj: Json, context: WriteContext) -> Problems:
        yield from _keys(obj.get("data", EMPTY), "data")
        if _decoded_size(obj.get("data", EMPTY)) > _MOST_BYTES:
            yield TooLong("data", _MOST_BYTES, context.minor)
        yield from _suits_type(obj)

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        yield from unchanged(obj, old, "type")
        yield from _locked(obj, old, "data")
        yield from self.validate_create(obj, context)

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        if obj["type"] == "kubernetes.io/tls" and (flaw := _key_pair_flaw(obj["data"])):
            yield f"tls: {flaw}"


def _key_pair_flaw(data: Json) -> str:
    """Judged by the labels of the PEM blocks, and not by what is in them."""
    certificates, keys = (
        re.findall("^-----BEGIN (.*)-----", base64.b64decode(data[key] or "").decode(errors="replace"), re.MULTILINE)
        for key in ("tls.crt", "tls.key")
    )
    if not certificates:
        return "failed to find any PEM data in certificate input"
    if len(certificates) == 1 and certificates[0].endswith("PRIVATE KEY"):
        found = "but did find a private key; PEM inputs may have been switched"
        return f"failed to find certificate PEM data in certificate input, {found}"
    if not keys:
        return "failed to find any PEM data in key input"
    return "found a certificate rather than a key in the PEM for the private key" if keys == ["CERTIFICATE"] else ""


def _name_secrets_only(account: Json) -> None:
    if "secrets" in account:
        account["secrets"] = [{"name": each["name"]} if "name" in each else {} for each in account["secrets"]]


class ServiceAccount(Kind):
    returns_deleted = True
    columns = (NAME, column("Secrets", lambda account: len(account.get("secrets", ()))), AGE)

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        _name_secrets_only(obj)

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        _name_secrets_only(obj)

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        has, had = (_MOUNTABLE in dig(each, "metadata.annotations", ()) for each in (obj, old or EMPTY))
        if has and not had and context.minor >= 32:
            advice = "prefer separate namespaces to isolate access to mounted secrets"
            yield f"metadata.annotations[{_MOUNTABLE}]: deprecated in v1.32+; {advice}"
