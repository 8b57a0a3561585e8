"""ResourceQuota: a write must fit in what each quota's status has left, and is added to what that status has used.

- It runs under the store's lock, so two writes never both get the last of something, and a retried one pays once.
- It reads the namespace's quotas and nothing else. Giving back what a deleted object used is the controller's job.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from kvtest.api.frozen import EMPTY, Json, freeze
from kvtest.api.syntax.quantity import add_quantities, parse_quantity, subtract_quantities
from kvtest.api.wire import Request
from kvtest.fakes.apiserver import ownership
from kvtest.fakes.apiserver.admission.neighbours import in_namespace
from kvtest.fakes.apiserver.admission.quota.scopes import covers
from kvtest.fakes.apiserver.admission.quota.usage import CLAIMS, PODS, SERVICES, Usage, table_limited_by, usage_of
from kvtest.fakes.apiserver.kinds.parts.admission import denial
from kvtest.fakes.apiserver.kinds.parts.shapes import dig
from kvtest.fakes.apiserver.requests.calls import SERVER, Call
from kvtest.fakes.apiserver.storage.drafts import draft_of

QUOTAS = ("", "resourcequotas")
_ON_EVERY_CONTAINER = ("cpu", "limits.cpu", "limits.memory", "memory", "requests.cpu", "requests.memory")


def charge(call: Call, obj: Json, old: Json | None) -> None:
    quotas = in_namespace(call, call.request.namespace, *QUOTAS)
    if not quotas or not _may_cost(call, obj, old):
        return
    table, now = call.resource.table, call.context.now
    limiting = [(quota, names) for quota in quotas if covers(quota, table, obj) and (names := _limited(call, quota))]
    for quota, names in limiting:
        _check_measurable(call, quota, names, obj)
    usage, before = usage_of(table, obj, now), usage_of(table, old, now) if old else EMPTY
    bills = []
    for quota, names in limiting:
        paid = before if old and covers(quota, table, old) else EMPTY
        growth = {name: subtract_quantities(usage[name], paid.get(name, "0")) for name in names if name in usage}
        if asked := {name: quantity for name, quantity in growth.items() if parse_quantity(quantity) > 0}:
            bills.append((quota, _used_after(call, quota, asked, obj)))
    for quota, used in () if call.context.dry_run else bills:
        _record(call, quota, used)


def _may_cost(call: Call, obj: Json, old: Json | None) -> bool:
    table, subresource = call.resource.table, call.request.subresource
    if old is None:
        return True
    if table == PODS:
        changes_scope = ("activeDeadlineSeconds" in obj["spec"]) != ("activeDeadlineSeconds" in old["spec"])
        return subresource == "resize" or (changes_scope and call.context.minor >= 33)
    if table == CLAIMS and subresource == "status":
        return call.context.minor >= 33 and usage_of(table, obj, 0) != usage_of(table, old, 0)
    return table in (SERVICES, CLAIMS) and not subresource


def _limited(call: Call, quota: Json) -> list[str]:
    """The names under which it limits this resource. A real server goes by the status alone."""

    def names(section: str) -> list[str]:
        return sorted(name for name in dig(quota, section, ()) if table_limited_by(name) == call.resource.table)

    if not dig(quota, "status.hard") and names("spec.hard"):
        call.context.warnings.append(
            f"kvtest did not hold this to the ResourceQuota {quota['metadata']['name']}, which has no status yet: "
            "start the kubernetes bundle, and wait for the quota's status.hard"
        )
    return names("status.hard")


def _check_measurable(call: Call, quota: Json, names: Sequence[str], obj: Json) -> None:
    title = quota["metadata"]["name"]
    if call.resource.table == PODS and (lacking := _unspecified(obj["spec"], names)):
        raise denial("pods", obj, f"failed quota: {title}: must specify {'; '.join(lacking)}")
    if any(name not in quota["status"].get("used", EMPTY) for name in names):
        why = f"status unknown for quota: {title}, resources: {','.join(names)}"
        raise denial(call.resource.plural, obj, why, call.resource.group)


def _unspecified(spec: Json, names: Iterable[str]) -> list[str]:
    if dig(spec, "resources.requests") or dig(spec, "resources.limits"):
        return []
    containers, lacking = (*spec["containers"], *spec.get("initContainers", ())), []
    for name in filter(_ON_EVERY_CONTAINER.__contains__, names):
        path = f"resources.{name}" if "." in name else f"resources.requests.{name}"
        if without := sorted(each["name"] for each in containers if dig(each, path) is None):
            lacking.append(f"{name} for: {','.join(without)}")
    return lacking


def _used_after(call: Call, quota: Json, asked: Usage, obj: Json) -> Usage:
    hard, used = quota["status"]["hard"], quota["status"]["used"]
    after = {name: add_quantities(used[name], quantity) for name, quantity in asked.items()}
    if exceeded := [name for name in after if parse_quantity(after[name]) > parse_quantity(hard[name])]:
        figures = ", ".join(
            f"{label}: {','.join(f'{name}={quantities[name]}' for name in exceeded)}"
            for label, quantities in (("requested", asked), ("used", used), ("limited", hard))
        )
        why = f"exceeded quota: {quota['metadata']['name']}, {figures}"
        raise denial(call.resource.plural, obj, why, call.resource.group)
    return {**used, **after}


def _record(cause: Call, quota: Json, used: Usage) -> None:
    target = ("v1", "resourcequotas", cause.request.namespace, quota["metadata"]["name"], "status")
    call = Call(cause.state, Request(SERVER, "update", *target))
    draft = draft_of(quota) | {"status": {**quota["status"], "used": used}}
    ownership.record_update(call.writer, quota, draft)
    call.commit(quota, freeze(draft))
