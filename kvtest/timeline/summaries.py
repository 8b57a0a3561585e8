"""An object's state in one line, for the message of a wait that failed."""

from __future__ import annotations

import json

from kvtest.api.masking import masked, printable, redact
from kvtest.api.objects import Object, Status


def summarise(obj: Object | None) -> str:
    if obj is None:
        return "it does not exist"
    status = status_of(obj)
    facts = [f"{name} {status.raw[name]}" for name in ("phase", "message") if status.raw.get(name)]
    for condition in status.conditions:
        why = ": ".join(filter(None, (condition.reason, condition.message)))
        facts.append(f"{condition.type}={condition.status}" + (f" ({why})" if why else ""))
    if obj.deleting:
        facts.append(f"deleting, held by {', '.join(obj.metadata.finalizers) or 'its grace period'}")
    if not facts:
        return f"status {redact(json.dumps(masked(status.raw)))[:300]}" if status else "it has no status"
    return printable(redact(", ".join(facts)))


def status_of(obj: Object) -> Status:
    status = obj.raw.get("status")
    return Status(status if isinstance(status, dict) else {})
