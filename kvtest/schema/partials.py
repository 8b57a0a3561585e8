"""Finds the places at which a partial object matched only because it asks for less than it seems to."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from kvtest.api.diffs import Difference, contains
from kvtest.api.errors import did_you_mean
from kvtest.schema import Schema


def loose_matches(
    part: Any, whole: Any, schema: Schema | None, path: tuple[str | int, ...] = (), *, empty_is_exact: bool = False
) -> Iterator[str]:
    """One sentence for each. `whole` has matched `part`; in a table's row, `{}` has matched nothing but emptiness."""
    below = partial(loose_matches, empty_is_exact=empty_is_exact)
    field = Difference(path, part, whole).field or "the object"
    if schema is not None and schema.preserves_unknown:
        schema = None
    if isinstance(part, dict) and isinstance(whole, dict | None):
        known = schema.properties if schema and "additionalProperties" not in schema.raw else {}
        is_item = bool(path) and isinstance(path[-1], int)
        if not (part or is_item or empty_is_exact) and (whole or (whole is None and known)):
            yield (
                f"{{}} for {field} matches anything, even nothing. "
                "Write None for a field that must be absent; otherwise name a field inside it, or pass a predicate."
            )
        for name, value in part.items():
            found = (whole or {}).get(name)
            if known and name not in known and found is None:
                hint = did_you_mean(str(name), known) or f" It has: {', '.join(sorted(known))}."
                yield f"{field} can have no field {name!r}, so that is always absent.{hint}"
            else:
                yield from below(value, found, schema and schema.child(name), (*path, name))
    elif isinstance(part, list) and isinstance(whole, list):
        for index, wanted in enumerate(part):
            items = schema.items if schema else None
            matches = [list(below(wanted, i, items, (*path, index))) for i in whole if contains(i, wanted)]
            yield from min(matches, key=len, default=())
    elif {type(part), type(whole)} in ({bool, int}, {bool, float}):
        yield f"{part!r} for {field} matches {whole!r} only because Python takes them for equal. Write {whole!r}."
