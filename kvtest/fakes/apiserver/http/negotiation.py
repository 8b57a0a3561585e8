"""Content negotiation: what form a reply takes, given the request's Accept header."""

from __future__ import annotations

import json
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from kvtest.api.errors import ApiError
from kvtest.api.frozen import thaw

JSON, YAML, PROTOBUF = "application/json", "application/yaml", "application/vnd.kubernetes.protobuf"

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Form(NamedTuple):
    media_type: str = JSON
    kind: str = ""
    """What to convert the reply to, such as `Table`; empty to leave it as it is."""
    group: str = ""
    version: str = ""

    @property
    def content_type(self) -> str:
        if self.group != "apidiscovery.k8s.io":
            return self.media_type
        return f"{self.media_type};g={self.group};v={self.version};as={self.kind}"

    def encode(self, body: Any) -> bytes:
        if self.media_type == YAML:
            import yaml

            return yaml.safe_dump(thaw(body)).encode()
        return f"{_encode(body)}\n".encode()


def negotiate(accept: str, conversions: Collection[tuple[str, str, str]], *, protobuf: bool = True) -> Form:
    """The first acceptable form. `conversions` are kinds, groups and versions.

    Where a real server would answer in protobuf, this one answers in JSON, which all such clients read too.
    """
    for form in _preferences(accept):
        if form.kind and form[1:] not in conversions:
            continue
        if form.media_type in (JSON, YAML):
            return form
        if form.media_type in ("*/*", "application/*") or (form.media_type == PROTOBUF and (protobuf or form.kind)):
            return form._replace(media_type=JSON)
    accepted = ", ".join((JSON, YAML, PROTOBUF))
    raise ApiError(f"only the following media types are accepted: {accepted}", code=406, reason="NotAcceptable")


@lru_cache(maxsize=64)
def _preferences(accept: str) -> list[Form]:
    weighted = []
    for clause in (accept or JSON).split(","):
        media_type, *pairs = (part.strip() for part in clause.split(";"))
        params = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
        form = Form(media_type, params.get("as", ""), params.get("g", ""), params.get("v", ""))
        weighted.append((-_weight(params.get("q", "1")), "*" in media_type, form))
    return [form for *_, form in sorted(weighted, key=lambda each: each[:2])]


def _weight(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0
