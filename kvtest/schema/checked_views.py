"""Views that know their kind's schema, so that every real field can be used, and a misspelt one is an error.

- Only an absent name is looked up. One that the schema has reads as empty, and is written as the schema spells it.
- A typed view refuses any other name. An untyped one refuses it only where the server would drop it.
- The schema is not looked up until then, and is looked up afresh before a name is refused: a CRD may have changed.
- They are subclasses, made for what a test holds. The views that controllers read by the million pay nothing.
- One that is handed out for editing copies its JSON when it is first used. Many a reply never is.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from kvtest.api.errors import ApiError, did_you_mean
from kvtest.api.frozen import EMPTY, Json, thaw
from kvtest.api.objects import AnyObject, Condition, Object, Status
from kvtest.api.views import Untyped, View, absent_list, camel_case, set_data
from kvtest.schema import Schema
from kvtest.schema.conditions import ConditionUses

T = TypeVar("T")
_EMPTY_SCALARS = {"string": "", "integer": 0, "number": 0.0, "boolean": False}


class Schemas:
    """Those of one cluster's kinds."""

    def __init__(self, schema_of: Callable[[Json], Schema | None], *, lenient: bool = False) -> None:
        self.lenient = lenient
        """Whether untyped views take any name, as they do where there is no schema."""
        self.conditions = ConditionUses()
        self._schema_of = schema_of
        self._known: dict[tuple[str, str], Schema | None] = {}

    def checked(self, obj: AnyObject) -> AnyObject:
        """A view of the same JSON."""
        return _checked(obj, _Place(self, obj._data.get("apiVersion", ""), obj._data.get("kind", "")))

    def editable(self, frozen: AnyObject) -> AnyObject:
        """A view of a deep copy."""
        view: AnyObject = object.__new__(_subclass(type(frozen)))
        _set_place(view, _Place(self, frozen._data.get("apiVersion", ""), frozen._data.get("kind", "")))
        _set_original(view, frozen)
        return view

    def of(self, api_version: str, kind: str, *, afresh: bool) -> Schema | None:
        if afresh or (api_version, kind) not in self._known:
            try:
                self._known[api_version, kind] = self._schema_of({"apiVersion": api_version, "kind": kind})
            except ApiError:  # the CRD has gone, or may not be read
                return None
        return self._known[api_version, kind]


def for_reading(obj: Object) -> Object:
    """An equal of `obj`, for kvtest's own use, that can be read without setting off a copy."""
    original = getattr(obj, "_original", None) if isinstance(obj, _Checked) else None
    return obj if original is None else original


class _Place(NamedTuple):
    schemas: Schemas
    api_version: str
    kind: str
    path: tuple[str | None, ...] = ()
    """`None` is a step into a list."""

    def below(self, step: str | None) -> _Place:
        return _Place(self.schemas, self.api_version, self.kind, (*self.path, step))

    def fields(self, *, afresh: bool) -> tuple[Mapping[str, Schema], bool]:
        """The fields that the schema has here, and whether other names may be kept too."""
        schema, is_open = self.schemas.of(self.api_version, self.kind, afresh=afresh), False
        for step in self.path:
            if schema is not None:
                is_open = step is None and (is_open or schema.preserves_unknown)  # a list's word holds for its items
                schema = schema.items if step is None else schema.child(step)
        if schema is None or not schema.properties:
            return {}, True
        return schema.properties, is_open or schema.preserves_unknown or "additionalProperties" in schema.raw

    def __str__(self) -> str:
        return self.kind + "".join("[]" if step is None else f".{step}" for step in self.path)


class _SameKind(type(View)):  # type: ignore[misc]
    """A checked class equals its plain one, so `type(obj)` still finds what is filed under a view class."""

    def __eq__(cls, other: object) -> bool:
        return _plain(cls) is _plain(other)

    def __hash__(cls) -> int:
        return type.__hash__(_plain(cls))


class _Checked(View):
    __slots__ = ("_original", "_place")

    if TYPE_CHECKING:
        _place: _Place
        _original: Object | None
        """What it is to be a copy of, for as long as it has no `_data`."""
    else:

        def __new__(cls, *args, **fields):
            """`type(obj)(raw)` is a view of other JSON, whose place nobody knows."""
            return cls._plain(*args, **fields)

        def __getattr__(self, attribute):
            __tracebackhide__ = True
            if attribute == "_data":
                return self._copy_original()
            if attribute.startswith("_"):
                raise AttributeError(attribute)
            if name := self._stored_key(attribute):
                return _checked(super().__getattr__(attribute), self._place.below(name))
            name, holds = self._field(attribute)
            if holds == "array":
                return absent_list(self, name)
            if holds in _EMPTY_SCALARS and not isinstance(self, Untyped):
                return _EMPTY_SCALARS[holds]
            value = Untyped(EMPTY)
            object.__setattr__(value, "_home", (self, name))
            return _checked(value, self._place.below(name))

        def __reduce__(self):
            return self._plain, (self._data,)  # copies and pickles leave the cluster behind

    def __contains__(self, name: object) -> bool:
        """A field is found by its attribute's name too, or `"node_name" not in spec` would always hold."""
        if name in self._data:
            return True
        stored = self._stored_key(name) if isinstance(name, str) and "_" in name else None
        return stored is not None and stored in self._place.fields(afresh=False)[0]

    def copy(self) -> Self:
        return _checked(super().copy(), self._place)

    def _copy_original(self) -> Json:
        with _copying:
            if (original := self._original) is not None:
                set_data(self, thaw(original._data))
                _set_original(self, None)
        return self._data

    def _add(self, attribute: str, value: object) -> None:
        __tracebackhide__ = True
        self._write(self._field(attribute)[0], value)

    def _field(self, attribute: str) -> tuple[str, str]:
        """How the schema spells an absent field, and its type if that is known."""
        __tracebackhide__ = True
        letters = attribute.replace("_", "").lower()
        for afresh in (False, True):
            fields, is_open = self._place.fields(afresh=afresh)
            if name := next((name for name in fields if name.replace("_", "").lower() == letters), None):
                return name, fields[name].type
            if isinstance(self, Untyped) and (is_open or self._place.schemas.lenient):
                return camel_case(attribute), ""
        known = [re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower() for name in fields]
        own = [name for name in dir(type(self)) if not name.startswith("_")]
        hint = did_you_mean(attribute, known + own)
        if is_open and not hint:
            raise self._unknown(attribute)
        hint = hint or f" It has: {', '.join(sorted(known))}."
        subject = self._place if isinstance(self, Untyped) else type(self).__name__
        raise AttributeError(f"{subject} has no field {attribute!r}.{hint}")


_set_place = vars(_Checked)["_place"].__set__
_set_original = vars(_Checked)["_original"].__set__
_copying = threading.RLock()


def _checked(value: T, place: _Place) -> T:
    if isinstance(value, View):
        view = object.__new__(_subclass(type(value)))
        set_data(view, value._data)
        _set_place(view, place)
        if value._data is EMPTY and hasattr(value, "_home"):
            object.__setattr__(view, "_home", value._home)
        return view  # type: ignore[no-any-return]
    if isinstance(value, list) and value and isinstance(value[0], View):
        # The list was made for this one read. Its own __setitem__ would write to the object.
        list.__setitem__(value, slice(None), [_checked(item, place.below(None)) for item in value])
    return value


def _plain(view: object) -> Any:
    return getattr(view, "_plain", view)


@cache
def _subclass(view: Any) -> Any:
    plain = _plain(view)
    fields: dict[str, object] = {
        attribute: _handing_down(field, name)
        for base in plain.__mro__
        for attribute, name in vars(base).get("_nested", {}).items()
        if (field := vars(base)[attribute]) is getattr(plain, attribute)
    }
    if issubclass(plain, Status):
        fields["condition"] = _watched_condition
    return _SameKind(plain.__name__, (_Checked, plain), {"_plain": plain, "__module__": plain.__module__, **fields})


def _watched_condition(status: Any, type: str) -> Condition:
    schemas: Schemas = status._place.schemas
    condition = status._plain.condition(status, type)
    if not condition:
        schemas.conditions.saw_miss(type, status._data)
    return schemas.conditions.watched(condition)


def _handing_down(field: property, name: str) -> property:
    return property(lambda view: _checked(field.__get__(view), view._place.below(name)), field.fset)
