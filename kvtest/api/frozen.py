"""JSON that cannot be changed, so that the store, watches, caches and history can all share one copy.

A frozen value is frozen all the way down. It is still a `dict` or a `list`: it compares, prints and serialises as one.
"""

from __future__ import annotations

from typing import Any, NoReturn, TypeAlias, TypeVar

Json: TypeAlias = dict[str, Any]
T = TypeVar("T")


class ReadOnlyError(TypeError):
    """Code tried to change an object that others share."""


def _refuse(*_args: object, **_kwargs: object) -> NoReturn:
    raise ReadOnlyError("this object is shared with a cache and is read-only; change a copy: obj = obj.copy()")


class FrozenDict(dict[str, Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # copies and pickles are ordinary, editable data


class FrozenList(list[Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


EMPTY = FrozenDict()
_SCALARS = frozenset({str, int, float, bool, type(None)})
_IMMUTABLE = _SCALARS | {FrozenDict, FrozenList}


# Every write and every copy passes through these two. Copying a container in C, and then replacing only the members
# that need it, is about twice as fast as a comprehension.


def freeze(value: T) -> T:
    """A read-only equal of `value`. Parts that are frozen already are shared, not copied."""
    if type(value) in _IMMUTABLE:
        return value
    frozen: Any = value
    if isinstance(value, dict):
        members = {**value}
        for name, item in members.items():
            if type(item) not in _IMMUTABLE:
                members[name] = freeze(item)
        frozen = FrozenDict(members)
    elif isinstance(value, list):
        frozen = FrozenList(map(freeze, value))
    return frozen  # type: ignore[no-any-return]


def thaw(value: T) -> T:
    """A deep copy of `value` that may be edited."""
    given: Any = value
    copy: Any
    if type(given) is FrozenDict or isinstance(given, dict):  # isinstance is slow for a subclass
        copy = {**given}
        for name, item in copy.items():
            if type(item) is str:  # as most are
                continue
            if item is EMPTY:
                copy[name] = {}
            elif type(item) not in _SCALARS:
                copy[name] = thaw(item)
    else:
        copy = list(map(thaw, given)) if isinstance(given, list) else given
    return copy  # type: ignore[no-any-return]
