"""Conditions as Forklift keeps them: only ever true, and dropped when they stop applying unless they are durable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from kvcontrollers.api.forklift import Finding, ForkliftStatus, Provider, ProviderPair
from kvtest.api.objects import Object
from kvtest.api.syntax.times import format_time
from kvtest.runtime import Client, Informer


def finding(category: str, type: str, reason: str = "", message: str = "", **more: Any) -> Finding:
    return Finding(type=type, status="True", category=category, reason=reason, message=message, **more)


def critical(type: str, reason: str, message: str, items: Sequence[str] = ()) -> Finding:
    return finding("Critical", type, reason, message, items=items)


def ready(what: str) -> Finding:
    return finding("Required", "Ready", message=f"The {what} is ready.")


def ending(type: str, reason: str = "") -> Finding:
    return finding("Advisory", type, reason, f"The migration has {type.upper()}.", durable=True)


def item(id: str, name: str = "") -> str:
    return f" id:{id} name:'{name}' "


def is_blocked(findings: Iterable[Finding]) -> bool:
    return any(each.category in ("Critical", "Error") for each in findings)


def set_findings(status: ForkliftStatus, findings: Iterable[Finding], now: float) -> None:
    current = {each.type: each.copy() for each in status.findings if each.durable}
    for each in findings:
        each.last_transition_time = status.condition(each.type).last_transition_time or format_time(now)
        current[each.type] = each
    status.findings = list(current.values())


def publish(client: Client, obj: Object, status: ForkliftStatus) -> None:
    status.observed_generation = obj.metadata.generation
    if status.raw != obj.raw.get("status"):
        client.update_status(type(obj)({**obj.raw, "status": status.raw}))


def check_providers(providers: Informer[Provider], pair: ProviderPair) -> Iterator[Finding]:
    for role, reference in (("Source", pair.source), ("Destination", pair.destination)):
        provider = providers.get(reference.key)
        if provider is None:
            yield critical(f"{role}ProviderNotValid", "NotFound", f"The {role.lower()} provider is not valid.")
        elif not provider.status.is_true("Ready"):
            yield critical(f"{role}ProviderNotReady", "", f"The {role.lower()} provider is not ready.")
