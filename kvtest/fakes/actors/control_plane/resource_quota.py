"""Keeps each ResourceQuota's status: its limits, and what the namespace's objects use of them.

- Admission charges a write before its object can be seen. So `used` is lowered only when the real controller would
  count again: for a new spec, for an object that has gone or shrunk, and five minutes after an idle charge.
- An object's event costs the same however many others there are. A kind is watched once a quota limits it.
"""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import partial

from kvtest.api.errors import ApiError, NoSuchKind
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.objects import Kind, Object, untyped_class
from kvtest.api.syntax.quantity import add_quantities, parse_quantity, subtract_quantities
from kvtest.fakes.actors.control_plane.watched_kinds import deletable_kinds
from kvtest.fakes.actors.edits import without_empty, write_status
from kvtest.fakes.apiserver.admission.quota.scopes import CHANGEABLE, covers
from kvtest.fakes.apiserver.admission.quota.usage import Table, Usage, table_limited_by, usage_of
from kvtest.runtime import Context, Controller, Informer, Retry, Tombstone, last_state
from kvtest.schema.values import dig

ResourceQuota = untyped_class(Kind("v1", "ResourceQuota", "resourcequotas"))

_RECOUNT, _RECOUNT_SECONDS = "recount ", 300
_DISCOVERY_SECONDS = 30


def _namespace(obj: Object) -> list[str]:
    return [obj.namespace]


class _Account:
    """The running sum for one spec of one quota."""

    def __init__(self, quota: Object, tables: dict[str, Table]) -> None:
        self.quota, self.tables = quota, tables
        self.used: Usage = dict.fromkeys(tables, "0")
        self.changed: dict[tuple[Table, str], None] = {}
        """The objects that have yet to be entered as they are now."""
        self.has_shrunk = True
        self._shares: dict[tuple[Table, str], Usage] = {}

    def enter(self, table: Table, name: str, obj: Json | None, now: float) -> None:
        """`obj` is None if it has gone."""
        usage = usage_of(table, obj, now) if obj and covers(self.quota.raw, table, obj) else EMPTY
        share = {key: quantity for key, quantity in usage.items() if self.tables.get(key) == table}
        before = self._shares.pop((table, name), EMPTY)
        if share:
            self._shares[table, name] = share
        for key in {**before, **share}:
            growth = subtract_quantities(share.get(key, "0"), before.get(key, "0"))
            self.used[key] = add_quantities(self.used[key], growth)


class ResourceQuotaController(Controller):
    workers = 1

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._quotas = self.watch(ResourceQuota)
        self._quotas.on_change(self.enqueue)
        self._open_cache = context.caches.informer  # unlike `watch`, a kind that is withdrawn then holds nothing up
        self._cache_of: dict[Table, Informer[Object]] = {}
        self._accounts: dict[str, dict[str, _Account]] = {}  # by namespace and name
        self._lock = threading.Lock()  # handlers mark accounts from other threads

    def sync(self, key: str) -> None:
        is_recount, key = key.startswith(_RECOUNT), key.removeprefix(_RECOUNT)
        namespace, _, name = key.partition("/")
        quota, account = self._quotas.get(key), self._accounts.get(namespace, {}).get(name)
        if quota is None or account is None or is_recount or not _same_terms(quota, account.quota):
            with self._lock:
                self._accounts.get(namespace, {}).pop(name, None)
            if quota is None:
                return
            if self._watch_what_is_limited_by(quota):
                self.queue.add(key)  # by then the new caches may have been filled
                return
            account = self._open_account(quota)
        with self._lock:
            changed, account.changed = account.changed, {}
            has_shrunk, account.has_shrunk = account.has_shrunk, False
        for table, name in changed:
            obj = self._cache_of[table].get(f"{namespace}/{name}")
            account.enter(table, name, obj.raw if obj else None, self.clock.now())
            if obj and obj.deleting:  # it may outstay its grace period, which no event tells of
                self.queue.add_after(_RECOUNT + key, _RECOUNT_SECONDS)
        try:
            self._report(quota, account.used, may_lower=has_shrunk)
        except ApiError:
            with self._lock:
                account.has_shrunk |= has_shrunk
            raise

    def _open_account(self, quota: Object) -> _Account:
        limited = _limited(quota)
        account = _Account(quota, {name: table for name, table in limited.items() if table in self._cache_of})
        if len(account.tables) < len(limited):  # its CRD may yet come
            self.queue.add_after(_RECOUNT + quota.key, _DISCOVERY_SECONDS)
        caches = {table: self._cache_of[table] for table in account.tables.values()}
        if not all(cache.has_synced for cache in caches.values()):
            raise Retry(f"the objects that {quota} counts have yet to be listed")
        with self._lock:
            self._accounts.setdefault(quota.namespace, {})[quota.name] = account
        present = [(table, obj.name) for table in caches for obj in caches[table].index(_namespace)[quota.namespace]]
        with self._lock:
            account.changed.update(dict.fromkeys(present))
        return account

    def _watch_what_is_limited_by(self, quota: Object) -> bool:
        """Whether any of those kinds is new."""
        tables, known = set(_limited(quota).values()), len(self._cache_of)
        for kind in deletable_kinds(self.client) if tables - self._cache_of.keys() else ():
            table = (kind.api_version.rpartition("/")[0], kind.resource)
            if kind.namespaced and table in tables and table not in self._cache_of:
                with suppress(NoSuchKind):
                    cache = self._cache_of[table] = self._open_cache(self.client.resolve(kind.name, kind.api_version))
                    cache.subscribe(
                        on_add=partial(self._mark, table, has_shrunk=False),
                        on_update=partial(self._object_changed, table),
                        on_delete=partial(self._mark, table, has_shrunk=True),
                    )
        return len(self._cache_of) > known

    def _object_changed(self, table: Table, old: Object, new: Object) -> None:
        if not self._accounts.get(new.namespace):
            return
        if old.uid != new.uid or new.deleting or _demands(table, old) != _demands(table, new):
            self._mark(table, new, has_shrunk=True)

    def _mark(self, table: Table, changed: Object | Tombstone[Object], *, has_shrunk: bool) -> None:
        obj = last_state(changed)
        with self._lock:
            accounts = [
                each for each in self._accounts.get(obj.namespace, {}).values() if table in each.tables.values()
            ]
            for account in accounts:
                account.changed[table, obj.name] = None
                account.has_shrunk |= has_shrunk
        for account in accounts:
            self.enqueue(account.quota)

    def _report(self, quota: Object, sums: Usage, *, may_lower: bool) -> None:
        hard, charged = _hard(quota), quota.raw.get("status", EMPTY).get("used", EMPTY)
        used = {name: charged[name] for name in hard if name in charged}
        for name, counted in sums.items():
            excess = parse_quantity(used[name]) - parse_quantity(counted) if name in used else -1
            if excess < 0 or (excess and may_lower):
                used[name] = counted
            elif excess:
                self.queue.add_after(_RECOUNT + quota.key, _RECOUNT_SECONDS)
        write_status(self.client, quota, without_empty({"hard": hard, "used": used}))


def _demands(table: Table, obj: Object) -> tuple[object, ...]:
    """What it uses, and the fields by which it can move from one scope to another."""
    return usage_of(table, obj.raw, now=0), *(dig(obj.raw, path) for path in CHANGEABLE)


def _hard(quota: Object) -> Json:
    hard: Json = quota.raw.get("spec", EMPTY).get("hard", EMPTY)
    return hard


def _limited(quota: Object) -> dict[str, Table]:
    return {name: table for name in _hard(quota) if (table := table_limited_by(name))}


def _same_terms(quota: Object, other: Object) -> bool:
    return (quota.uid, quota.raw.get("spec")) == (other.uid, other.raw.get("spec"))
