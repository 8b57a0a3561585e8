"""The kinds of dynamic resource allocation. They get their defaults, but nothing is allocated."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind


def _one_device(request: Json) -> None:
    if request.setdefault("allocationMode", "ExactCount") == "ExactCount":
        request.setdefault("count", 1)


_REQUEST = Defaults(_one_device, tolerations=Defaults(operator="Equal"))
_CLAIM_SPEC = Defaults(devices=Defaults(requests=Defaults(exactly=_REQUEST, firstAvailable=_REQUEST)))


class ResourceClaim(Kind):
    defaults = Defaults(spec=_CLAIM_SPEC)


class ResourceClaimTemplate(Kind):
    defaults = Defaults(spec=Defaults(spec=_CLAIM_SPEC))


class DeviceClass(Kind):
    generation_fields = ("spec",)


class ResourceSlice(Kind):
    generation_fields = ("spec",)
