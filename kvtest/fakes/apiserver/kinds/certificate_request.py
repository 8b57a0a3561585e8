"""CertificateSigningRequest. It records who asked, but nothing is signed."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import without


class CertificateSigningRequest(Kind):
    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        groups = list(dict.fromkeys((*context.caller.groups, "system:authenticated")))
        obj["spec"] = without(obj["spec"], "uid", "extra") | {"username": context.caller.username, "groups": groups}

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        obj["spec"] = old["spec"]
