"""LimitRanges."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind


def _container_limits(limit: Json) -> None:
    if limit.get("type") == "Container":
        default = limit.get("max", {}) | limit.get("default", {})
        request = limit.get("min", {}) | default | limit.get("defaultRequest", {})
        limit.update({key: value for key, value in (("default", default), ("defaultRequest", request)) if value})


class LimitRange(Kind):
    create_on_update = True
    defaults = Defaults(spec=Defaults(limits=Defaults(_container_limits)))
