"""Server-side apply: merge a configuration in, drop what its manager no longer mentions, and respect other owners."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import reduce
from typing import Any

from kvtest.api.errors import Conflict
from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.ownership import managers
from kvtest.fakes.apiserver.ownership.conformance import describe, misfits
from kvtest.fakes.apiserver.ownership.fieldsets import difference, intersection, is_member, paths, union
from kvtest.fakes.apiserver.ownership.managers import Writer, fields_of
from kvtest.fakes.apiserver.ownership.structure import Keyless, is_declared, is_divisible, item_step, mentioned, parts
from kvtest.schema import Schema
from kvtest.schema.fields import quote
from kvtest.schema.values import identical

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def apply(writer: Writer, live: Json, config: Json, *, empty: Json, force: bool) -> Json:
    """A draft with its `managedFields`. `empty` is the kind's empty object, and is also `live` for a create."""
    _check(writer, config)
    config = {**config, "metadata": config.get("metadata") or EMPTY}
    entries = live["metadata"].get("managedFields") or _before_first_apply(writer, live, empty)
    previous = next((entry for entry in entries if writer.is_behind(entry, "Apply")), EMPTY)
    others = [entry for entry in entries if entry is not previous]
    claimed = _claims(writer, config)

    merged = _merged(live, config, writer.schema)
    if writer.versions and previous:
        merged = _pruned_in_every_version(writer, merged, previous, [writer.entry("Apply", claimed), *others])
    else:
        merged = _pruned(merged, writer.schema, fields_of(previous), _still_owned(others, claimed))
    here, elsewhere = writer.changes(live, merged), writer.changes_elsewhere(others, live, merged)
    changes = [(entry, *elsewhere.get(entry["apiVersion"], here)) for entry in others]
    if not force:
        forgiven = _applied_by_kubectl(writer, live)
        _refuse_conflicts([(entry, difference(changed, forgiven)) for entry, changed, _ in changes])

    if identical(merged, live):
        writer = writer._replace(time=previous.get("time", ""))
    draft = {**merged, "metadata": dict(merged["metadata"])}
    kept = (managers.without(entry, union(changed, removed)) for entry, changed, removed in changes)
    managers.write_entries(draft, [writer.entry("Apply", claimed), *kept])
    if writer.manager == "kubectl" and (draft["metadata"].get("annotations") or EMPTY).get(_LAST_APPLIED):
        _refresh_last_applied(draft, config)
    return draft


def _check(writer: Writer, config: Json) -> None:
    if problems := list(misfits(config, writer.schema)):
        subject = _subject(writer, config)
        raise statuses.unclassified(f"failed to create typed patch object ({subject}): {_listed(problems)}")


def _subject(writer: Writer, obj: Json) -> str:
    metadata = obj["metadata"] if isinstance(obj.get("metadata"), dict) else EMPTY
    group, _, version = writer.api_version.rpartition("/")
    return f"{metadata.get('namespace', '')}/{metadata.get('name', '')}; {group}/{version}, Kind={obj['kind']}"


def _listed(problems: list[str]) -> str:
    return problems[0] if len(problems) == 1 else "\n  ".join(["errors:", *problems])


def _claims(writer: Writer, config: Json) -> Json:
    ownable = writer.ownable(config)
    if not ownable.get("metadata"):
        ownable.pop("metadata", None)
    return mentioned(ownable, writer.schema)


def _before_first_apply(writer: Writer, live: Json, empty: Json) -> list[Json]:
    """An object whose fields nobody has tracked counts as the work of one earlier manager."""
    earlier = writer._replace(manager="before-first-apply")
    try:
        return managers.after_update(earlier, (), *writer.changes(empty, live))
    except Keyless:
        problems = [problem for problem in misfits(live, writer.schema) if "duplicate entries" not in problem]
        why = f"failed to convert new object ({_subject(writer, live)}) to smd typed: {_listed(problems)}"
        raise statuses.unclassified(f"failed to create manager for existing fields: {why}") from None


def _merged(live: Any, config: Any, schema: Schema | None) -> Any:
    if config is None and live and is_divisible(live, schema):
        return live
    if not is_divisible(config, schema):
        return config
    if isinstance(config, dict) and isinstance(live, dict):
        applied = {key: _merged(live.get(key), value, schema and schema.child(key)) for key, value in config.items()}
        return {**live, **applied}
    if schema and isinstance(config, list) and isinstance(live, list):
        return _merged_items(live, config, schema)
    return config


def _merged_items(live: list[Any], config: list[Any], schema: Schema) -> list[Any]:
    """The applied items come in their order, and others' items as early as they were."""
    existing, wanted = parts(live, schema), parts(config, schema)
    ahead = [(item_step(item, schema), item) for item in reversed(live)]
    shared = [step for step in reversed(wanted) if step in existing]
    merged = []
    for step, (item, _) in wanted.items():
        while ahead and not (shared and ahead[-1][0] == shared[-1]):
            passed, other = ahead.pop()
            if passed not in wanted:
                merged.append(other)
        if step in existing:
            shared.pop()
            item = _merged(existing[step][0], item, schema.items)
        merged.append(item)
    return merged + [item for step, item in reversed(ahead) if step not in wanted]


def _still_owned(entries: Iterable[Json], also: Json) -> Json:
    return union(reduce(union, map(fields_of, entries), also), {"f:metadata": EMPTY})


def _pruned_in_every_version(writer: Writer, merged: Json, previous: Json, owners: list[Json]) -> Json:
    """What was released is dropped in its own version. Then the owners in each other version get theirs back."""
    by_version: dict[str, list[Json]] = {previous["apiVersion"]: []}
    for entry in owners:
        by_version.setdefault(entry["apiVersion"], []).append(entry)
    result = merged
    for version in by_version:
        if version not in (writer.versions or EMPTY):
            continue
        there = writer.in_version(version)
        whole, released, kept = there.converted(merged), fields_of(previous), dict[str, Any]()
        if version != previous["apiVersion"]:
            rest = there.converted(result)
            released, kept = there.changes(whole, rest)[1], there.changes({"metadata": EMPTY}, rest)[0]
        result = _pruned(whole, there.schema, released, _still_owned(by_version[version], kept))
    return writer.converted(result)


def _pruned(value: Any, schema: Schema | None, released: Json, owned: Json) -> Any:
    """`value` without the `released` fields that are not `owned`. Owning a struct's field counts as owning it."""
    if not released or not value or not is_divisible(value, schema):
        return value
    kept = {}
    for position, (step, child, child_schema) in _children(value, schema).items():
        if step not in released:
            kept[position] = child
            continue
        declared = is_declared(step, schema)
        was_held = declared or is_member(released[step])
        is_held = step in owned and (declared or is_member(owned[step]))
        if is_held or not was_held:
            kept[position] = _pruned(child, child_schema, released[step], owned.get(step, EMPTY))
    return (kept if isinstance(value, dict) else list(kept.values())) or None


def _children(value: Any, schema: Schema | None) -> dict[Any, tuple[str, Any, Schema | None]]:
    """By key or position, since a list that was not applied may hold the same step twice."""
    if isinstance(value, dict):
        return {step[2:]: (step, *part) for step, part in parts(value, schema).items()}
    assert schema is not None
    return {position: (item_step(item, schema), item, schema.items) for position, item in enumerate(value)}


def _refuse_conflicts(others: list[tuple[Json, Json]]) -> None:
    """Each other manager's entry comes with the fields that the apply changes, as that manager names them."""
    conflicts = {
        _describe_manager(entry): ["".join(map(describe, path)) for path in paths(fields)]
        for entry, contested in sorted(others, key=lambda pair: (pair[0].get("manager", ""), pair[0]["operation"]))
        if (fields := intersection(fields_of(entry), contested))
    }
    causes = [
        {"reason": "FieldManagerConflict", "message": f"conflict with {manager}", "field": field}
        for manager, fields in conflicts.items()
        for field in fields
    ]
    if len(causes) == 1:
        found = f"1 conflict: {causes[0]['message']}: {causes[0]['field']}"
    else:
        listed = ("\n- ".join([f"conflicts with {manager}:", *fields]) for manager, fields in conflicts.items())
        found = f"{len(causes)} conflicts: " + "\n".join(listed)
    if causes:
        raise Conflict(f"Apply failed with {found}", details={"causes": causes})


def _describe_manager(entry: Json) -> str:
    text = quote(entry.get("manager", ""))
    if "subresource" in entry:
        text += f" with subresource {quote(entry['subresource'])}"
    return f"{text} using {entry['apiVersion']}" if entry["operation"] == "Update" else text


def _applied_by_kubectl(writer: Writer, live: Json) -> Json:
    """What client-side apply set and nobody has changed since, which kubectl may take over without force."""
    if writer.manager != "kubectl":
        return EMPTY
    try:
        last = json.loads(live["metadata"].get("annotations", EMPTY).get(_LAST_APPLIED, ""))
    except ValueError:
        return EMPTY
    if not isinstance(last, dict) or not last.get("metadata") or any(misfits(last, writer.schema)):
        return EMPTY
    return difference(_claims(writer, last), union(*writer.changes(last, live)))


def _refresh_last_applied(draft: Json, config: Json) -> None:
    """Keeps the way back to client-side apply open."""
    metadata = dict(config["metadata"])
    if metadata.get("annotations"):
        metadata["annotations"] = {key: text for key, text in metadata["annotations"].items() if key != _LAST_APPLIED}
    text = json.dumps({**config, "metadata": metadata}, separators=(",", ":"), sort_keys=True)
    draft["metadata"]["annotations"] = {**draft["metadata"]["annotations"], _LAST_APPLIED: f"{text}\n"}
