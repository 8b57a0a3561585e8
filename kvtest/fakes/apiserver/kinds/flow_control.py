"""FlowSchema and PriorityLevelConfiguration. They get their defaults, but no request is throttled."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind

_QUEUING = {"queues": 64, "handSize": 8, "queueLengthLimit": 50}


def _precedence(spec: Json) -> None:
    spec["matchingPrecedence"] = spec.get("matchingPrecedence") or 1000


def _queuing(queuing: Json) -> None:
    queuing.update({key: queuing.get(key) or value for key, value in _QUEUING.items()})


class FlowSchema(Kind):
    generation_fields = ("spec",)
    defaults = Defaults(spec=_precedence)


class PriorityLevelConfiguration(Kind):
    generation_fields = ("spec",)
    defaults = Defaults(
        spec=Defaults(
            exempt=Defaults(nominalConcurrencyShares=0, lendablePercent=0),
            limited=Defaults(nominalConcurrencyShares=30, lendablePercent=0, limitResponse=Defaults(queuing=_queuing)),
        )
    )
