"""Typed views over JSON.

A real object has hundreds of fields and a controller reads twenty, so a view wraps the dict and declares only those:

    class Guest(View):
        node_name: str                   # "nodeName"
        pod_ip: str = key("podIP")
        grace: int | None                # None when absent, so that 0 can be stored

- Reading an absent field gives its empty value, and changes nothing.
- Writing creates the parents. Writing an empty value removes the field, as Go's `omitempty` does.
- Undeclared fields survive, and can be read by name when they are there.
- A view of frozen JSON is read-only; `copy()` gives one that can be edited.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from types import NoneType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, get_args, get_origin

from kvtest.api.errors import did_you_mean
from kvtest.api.frozen import EMPTY, Json, thaw
from kvtest.api.masking import masked, redact

_NOT_FIELDS: tuple[object, ...] = (ClassVar,)


def key(name: str) -> Any:
    """Names a field's JSON key where that is not simply the attribute in camel case."""
    return name


class _Declared(type):
    """Turns annotations into fields. Views get no `__dict__`: they are made by the thousand."""

    _nested: dict[str, str]
    """The JSON keys of the fields that this very class declares as views, or lists of them."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **options: Any) -> _Declared:
        view = super().__new__(cls, name, bases, {"__slots__": (), **body}, **options)
        annotations = inspect.get_annotations(view, eval_str=True) if bases else {}
        view._nested = {}
        for attribute, annotation in annotations.items():
            if get_origin(annotation) not in _NOT_FIELDS:
                stored = body.get(attribute) or camel_case(attribute)
                setattr(view, attribute, _field(stored, annotation))
                if any(isinstance(each, _Declared) for each in (annotation, *get_args(annotation))):
                    view._nested[attribute] = stored
        return view


class View(metaclass=_Declared):
    __slots__ = ("_data", "_home")
    _data: Json
    _home: tuple[View, str]
    """Only on a view of an absent field: where its first write puts it."""

    def __init__(self, raw: Json | None = None, /, **fields: Any) -> None:
        set_data(self, {} if raw is None else raw)
        if fields:
            for name, value in fields.items():
                setattr(self, name, value)

    @property
    def raw(self) -> Json:
        """The JSON itself, not a copy."""
        return self._data

    def copy(self) -> Self:
        """A deep copy that may be edited."""
        return type(self)(thaw(self._data))

    def _write(self, name: str, value: object) -> None:
        """Stores one key, or removes it for `None`."""
        if self._data is EMPTY and hasattr(self, "_home"):
            parent, place = self._home
            if parent._data.get(place) is None:
                if value is None:
                    return
                parent._write(place, {})
            set_data(self, parent._data[place])
        if value is None:
            self._data.pop(name, None)
        else:
            self._data[name] = _as_json(value)

    def _stored_key(self, attribute: str) -> str | None:
        letters = attribute.replace("_", "").lower()
        return next((name for name in self._data if name.replace("_", "").lower() == letters), None)

    def _unknown(self, attribute: str) -> AttributeError:
        known = (name for name in dir(type(self)) if not name.startswith("_"))
        hint = did_you_mean(attribute, known) or " Reach fields that the view does not declare through .raw."
        return AttributeError(f"{type(self).__name__} has no field {attribute!r}.{hint}")

    def _absent(self, attribute: str) -> Any:
        raise self._unknown(attribute)

    def _add(self, attribute: str, value: object) -> None:
        raise self._unknown(attribute)

    if not TYPE_CHECKING:  # hidden from mypy, which should go on catching misspelt fields

        def __getattr__(self, attribute):
            if attribute.startswith("_"):
                raise AttributeError(attribute)
            name = self._stored_key(attribute)
            return self._absent(attribute) if name is None else _untyped(self, name)

        def __setattr__(self, attribute, value):
            if hasattr(type(self), attribute):
                object.__setattr__(self, attribute, value)
            elif name := self._stored_key(attribute):
                self._write(name, value)
            else:
                self._add(attribute, value)

    def __getitem__(self, name: str) -> Any:
        return self._data[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __bool__(self) -> bool:
        return bool(self._data)

    def __eq__(self, other: object) -> bool:
        return self._data == (other._data if isinstance(other, View) else other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({redact(repr(masked(self._data)))})"


_View = TypeVar("_View", bound=View)
set_data: Callable[[View, Json], None] = vars(View)["_data"].__set__
_set_home: Callable[[View, tuple[View, str]], None] = vars(View)["_home"].__set__
_new = object.__new__


class Untyped(View):
    """JSON for which nobody declared fields. An absent one reads as an empty `Untyped`, which is false."""

    def _absent(self, attribute: str) -> Untyped:
        return _absent_view(Untyped, self, camel_case(attribute))

    def _add(self, attribute: str, value: object) -> None:
        self._write(camel_case(attribute), value)

    def __setitem__(self, name: str, value: object) -> None:
        self._write(name, value)

    if TYPE_CHECKING:

        def __getattr__(self, attribute: str) -> Any: ...
        def __setattr__(self, attribute: str, value: object) -> None: ...


def _writing_through(*methods: str) -> Callable[[Any], Any]:
    """Makes each named method of a container store the changed container in the view that it was read from."""

    def wrap(change: Callable[..., object]) -> Callable[..., object]:
        def method(self: Any, *args: object, **kwargs: object) -> object:
            result = change(self, *args, **kwargs)
            view, name = self.home
            view._write(name, self or None)
            return result

        return method

    def decorate(container: Any) -> Any:
        for name in methods:
            setattr(container, name, wrap(getattr(container, name)))
        return container

    return decorate


@_writing_through("__setitem__", "__delitem__", "append", "clear", "extend", "insert", "pop", "remove", "sort")
class _BoundList(list[Any]):
    __slots__ = ("home",)
    home: tuple[View, str]


@_writing_through("__setitem__", "__delitem__", "clear", "pop", "setdefault", "update")
class _BoundDict(dict[str, Any]):
    __slots__ = ("home",)
    home: tuple[View, str]


def _bound(container: _BoundList | _BoundDict, view: View, name: str) -> object:
    container.home = (view, name)
    return container


def _absent_view(kind: type[_View], parent: View, name: str) -> _View:
    view = kind(EMPTY)
    _set_home(view, (parent, name))
    return view


def absent_list(parent: View, name: str) -> object:
    """An empty list, which is stored in `parent` once something is put in it."""
    return _bound(_BoundList(), parent, name)


def _untyped(view: View, name: str) -> object:
    value = view._data[name]
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return _bound(_BoundList(map(Untyped, value)), view, name)
    return Untyped(value) if isinstance(value, dict) else value


def _field(name: str, annotation: Any) -> property:
    optional = NoneType in get_args(annotation)
    keeps_empty = optional or _is_view(annotation)

    def write(view: View, value: object) -> None:
        view._write(name, value if value or keeps_empty else None)

    return property((lambda view: view._data.get(name)) if optional else _reader(name, annotation), write)


def _reader(name: str, annotation: Any) -> Callable[[View], object]:
    container, arguments = get_origin(annotation), get_args(annotation)

    def read_view(view: View) -> object:
        value = view._data.get(name)
        if value is None:
            return _absent_view(annotation, view, name)
        child = _new(annotation)  # skips __init__: this is the hottest line in any controller
        set_data(child, value)
        return child

    def read_views(view: View) -> object:
        return _bound(_BoundList(map(arguments[0], view._data.get(name) or ())), view, name)

    def read_container(view: View) -> object:
        value = view._data.get(name)
        return _bound(_BoundList() if container is list else _BoundDict(), view, name) if value is None else value

    if _is_view(annotation):
        return read_view
    if container is list and _is_view(arguments[0]):
        return read_views
    if container in (list, dict):
        return read_container
    empty = annotation()
    return lambda view: view._data.get(name) or empty


def _is_view(annotation: object) -> bool:
    return isinstance(annotation, _Declared)


def _as_json(value: object) -> object:
    """An editable copy, so that a view never shares parts with what was assigned to it."""
    if isinstance(value, str):
        return value
    if isinstance(value, View):
        return thaw(value._data)
    if isinstance(value, _BoundList):  # its views must go on pointing into the stored list
        return [item._data if isinstance(item, View) else item for item in value]
    if isinstance(value, dict):
        return {name: _as_json(item) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_as_json(item) for item in value]
    return value


def camel_case(attribute: str) -> str:
    first, *rest = attribute.split("_")
    return first + "".join(word.capitalize() for word in rest)
