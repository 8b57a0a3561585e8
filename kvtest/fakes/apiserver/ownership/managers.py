"""The entries of `managedFields`, and how an ordinary write changes them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

from kvtest.api.errors import ApiError
from kvtest.api.frozen import EMPTY, FrozenDict, FrozenList, Json
from kvtest.fakes.apiserver.ownership.conformance import misfits
from kvtest.fakes.apiserver.ownership.fieldsets import SELF, difference, union
from kvtest.fakes.apiserver.ownership.structure import Keyless, compare
from kvtest.schema import CustomType, Schema

_MOST_UPDATERS = 10
_UNOWNED = frozenset(
    {"name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "managedFields"}
)


class Version(Protocol):
    @property
    def type(self) -> CustomType: ...

    def served(self, stored: Json) -> Json: ...


class Writer(NamedTuple):
    """Who is writing, when, and through what."""

    manager: str
    api_version: str
    subresource: str
    time: str
    schema: Schema
    ignored: tuple[str, ...]
    """The sections, and the `metadata.` fields, that this way in cannot change and so cannot own."""
    versions: Mapping[str, Version] | None = None
    """If a webhook converts the resource: a field may then have another name in each manager's version."""

    def in_version(self, api_version: str) -> Writer:
        assert self.versions is not None
        return self._replace(api_version=api_version, schema=self.versions[api_version].type.schema)

    def converted(self, obj: Json) -> Json:
        assert self.versions is not None
        return self.versions[self.api_version].served(obj)

    def changes_elsewhere(self, entries: Iterable[Json], old: Json, new: Json) -> dict[str, tuple[Json, Json]]:
        """The `changes` as they look in each other version that one of `entries` has."""
        if not self.versions:
            return EMPTY
        used = {entry["apiVersion"] for entry in entries} - {self.api_version}
        others = (self.in_version(version) for version in self.versions if version in used)
        return {other.api_version: other.changes(other.converted(old), other.converted(new)) for other in others}

    def ownable(self, obj: Json) -> Json:
        visible = {**obj, "metadata": (metadata := {})}
        visible.pop("apiVersion", None)
        visible.pop("kind", None)
        for key, value in obj["metadata"].items():
            if key not in _UNOWNED:
                metadata[key] = value
        for path in self.ignored:
            section, _, field = path.partition(".")
            (visible[section] if field else visible).pop(field or section, None)
        return visible

    def changes(self, old: Json, new: Json) -> tuple[Json, Json]:
        return compare(self.ownable(old), self.ownable(new), self.schema)

    def is_behind(self, entry: Json, operation: str) -> bool:
        """An applier is the same in every version of an API, but an updater is not."""
        return (
            entry.get("manager", "") == self.manager
            and entry["operation"] == operation
            and entry.get("subresource", "") == self.subresource
            and (operation == "Apply" or entry["apiVersion"] == self.api_version)
        )

    def entry(self, operation: str, fields: Json) -> Json:
        entry = {
            "manager": self.manager,
            "operation": operation,
            "apiVersion": self.api_version,
            "time": self.time,
            "fieldsType": "FieldsV1",
            "fieldsV1": fields,
            "subresource": self.subresource,
        }
        return FrozenDict(filter(itemgetter(1), entry.items()))


def record_update(writer: Writer, old: Json, draft: Json) -> None:
    """Give `writer` what it changed. For a create, `old` is the kind's empty object."""
    entries = _starting_entries(writer, old, draft)
    if (not entries and "uid" in old["metadata"]) or _hides_a_misfit(writer, old, draft):
        write_entries(draft, ())  # once cleared, they stay so until somebody applies
        return
    try:
        changed, removed = writer.changes(old, draft)
        elsewhere = writer.changes_elsewhere(entries, old, draft) if writer.versions else EMPTY
    except (Keyless, ApiError):  # the write goes on even if a conversion fails
        write_entries(draft, ())
        return
    if changed or removed or entries is not old["metadata"].get("managedFields"):
        write_entries(draft, after_update(writer, entries, changed, removed, elsewhere))
    else:
        draft["metadata"]["managedFields"] = entries


def _hides_a_misfit(writer: Writer, old: Json, draft: Json) -> bool:
    """A section that the write cannot change escapes validation, but tracking still trips over it."""
    for key in writer.ignored:
        if key not in draft or draft[key] == old.get(key):
            continue
        if any("duplicate entries" not in problem for problem in misfits({key: draft[key]}, writer.schema)):
            return True
    return False


def after_update(
    writer: Writer, entries: Iterable[Json], changed: Json, removed: Json, elsewhere: Json = EMPTY
) -> list[Json]:
    lost, owned, result = union(changed, removed), changed, []
    for entry in entries:
        if changed and writer.is_behind(entry, "Update"):
            owned = union(difference(fields_of(entry), removed), changed)
        elif entry["apiVersion"] in elsewhere:
            result.append(without(entry, union(*elsewhere[entry["apiVersion"]])))
        elif _is_same_group(entry["apiVersion"], writer.api_version):  # the two Event groups forget each other
            result.append(without(entry, lost))
    return _capped(list(filter(fields_of, (*result, writer.entry("Update", owned)))))


def _is_same_group(one: str, other: str) -> bool:
    return one == other or one.rpartition("/")[0] == other.rpartition("/")[0]


def fields_of(entry: Json) -> Json:
    return entry.get("fieldsV1") or EMPTY


def without(entry: Json, lost: Json) -> Json:
    kept = difference(owned := fields_of(entry), lost)
    return entry if kept is owned else FrozenDict(entry, fieldsV1=kept)


def write_entries(draft: Json, entries: Iterable[Json]) -> None:
    kept = FrozenList(sorted(filter(fields_of, entries), key=_order))
    if kept:
        draft["metadata"]["managedFields"] = kept
    else:
        draft["metadata"].pop("managedFields", None)


def same_but_for_times(entries: list[Json], others: list[Json]) -> bool:
    if len(entries) != len(others):
        return False
    timeless = [sorted(({**entry, "time": ""} for entry in each), key=_order) for each in (entries, others)]
    return timeless[0] == timeless[1]


def _starting_entries(writer: Writer, old: Json, draft: Json) -> list[Json]:
    """A client may rewrite the entries, or clear them with `[{}]`. Any that make no sense leave the stored ones."""
    stored: list[Json] = old["metadata"].get("managedFields", [])
    sent: list[Json] | None = draft["metadata"].get("managedFields")
    if sent is stored or sent is None or writer.subresource:
        return stored
    if sent in ([], [{}]):
        return []
    return stored if flaw_in(sent) else sent


def flaw_in(entries: Iterable[Json]) -> str:
    """Why those entries make no sense, if they don't."""
    for entry in entries:
        if entry.get("operation") not in ("Apply", "Update"):
            return "operation must be `Apply` or `Update`"
        if "apiVersion" not in entry:
            return "apiVersion must not be empty"
        if entry.get("fieldsType") != "FieldsV1" or not _is_field_set(fields_of(entry)):
            return "error decoding set"
    return ""


def _is_field_set(fields: Any) -> bool:
    if not isinstance(fields, dict):
        return False
    return all((step == SELF or step[1:2] == ":") and _is_field_set(child) for step, child in fields.items())


def _order(entry: Json) -> tuple[str, ...]:
    get = entry.get
    return get("operation", ""), get("time", ""), get("manager", ""), get("apiVersion", ""), get("subresource", "")


def _capped(entries: list[Json]) -> list[Json]:
    """Beyond the limit, the oldest updaters of each version are folded into one."""
    if len(entries) <= _MOST_UPDATERS:
        return entries
    result = [entry for entry in entries if entry["operation"] == "Apply"]
    updaters = sorted((entry for entry in entries if entry["operation"] == "Update"), key=_order)
    excess = len(updaters) - _MOST_UPDATERS
    oldest: dict[str, Json] = {}
    for entry in updaters:
        version = entry["apiVersion"]
        if excess <= 0:
            result.append(entry)
        elif version not in oldest:
            oldest[version] = entry
        else:
            folded = {**entry, "manager": "ancient-changes"}
            folded.pop("subresource", None)
            oldest[version] = FrozenDict(folded, fieldsV1=union(fields_of(oldest[version]), fields_of(entry)))
            excess -= 1
    return [*result, *oldest.values()]
