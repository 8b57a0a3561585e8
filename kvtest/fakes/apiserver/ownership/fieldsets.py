"""Sets of fields, kept in the very form that `managedFields` shows them in.

A set is a tree whose keys are steps: `f:name` into a mapping, `k:{...}` or `v:...` into a list. A node is itself a
member if it has no children or has the child `.`. Sets are frozen, and results share what they can with the operands.
"""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, FrozenDict, Json

SELF = "."


def is_member(node: Json) -> bool:
    return not node or SELF in node


def member(children: Json) -> Json:
    """A node that is a member itself, with these children."""
    return FrozenDict({SELF: EMPTY, **children}) if children else EMPTY


def union(left: Json, right: Json) -> Json:
    if not left or not right:
        return left or right
    merged = dict(left)
    for step, theirs in right.items():
        ours = merged.get(step)
        if ours is None:
            merged[step] = theirs
        elif ours and theirs:
            merged[step] = union(ours, theirs)
        else:
            merged[step] = member(ours or theirs)
    return FrozenDict(merged)


def difference(left: Json, right: Json) -> Json:
    """Returns `left` itself if the two have nothing in common."""
    remaining = None
    for step, theirs in right.items():
        ours = left.get(step)
        if ours is None:
            continue
        rest = _node(difference(ours or _ONLY_SELF, theirs or _ONLY_SELF)) if step != SELF else None
        if rest is ours:
            continue
        if remaining is None:
            remaining = dict(left)
        if rest is None:
            del remaining[step]
        else:
            remaining[step] = rest
    return left if remaining is None else FrozenDict(remaining)


def intersection(left: Json, right: Json) -> Json:
    return difference(left, difference(left, right))


def paths(fields: Json) -> Iterator[tuple[str, ...]]:
    """Every member: those at one level first, and then those below them."""
    steps = sorted(step for step in fields if step != SELF)
    yield from ((step,) for step in steps if is_member(fields[step]))
    for step in steps:
        yield from ((step, *rest) for rest in paths(fields[step]))


_ONLY_SELF = FrozenDict({SELF: EMPTY})
"""A member with no children, spelt out."""


def _node(spelt_out: Json) -> Json | None:
    if not spelt_out:
        return None
    return EMPTY if spelt_out == _ONLY_SELF else spelt_out
