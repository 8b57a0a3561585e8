"""Has the objects that a test talks to answer a mistyped method or keyword with the nearest valid name."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from kvtest.api.errors import did_you_mean

Class = TypeVar("Class", bound=type)


def suggesting(cls: Class) -> Class:
    if not hasattr(cls, "__getattr__"):
        setattr(cls, "__getattr__", _no_such_attribute)  # noqa: B010
    if sys.version_info < (3, 13):  # which suggests keywords by itself, in the same words
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
                setattr(cls, name, _suggesting_keywords(member))
    return cls


def _no_such_attribute(obj: object, name: str) -> object:
    __tracebackhide__ = True
    if name.startswith("_") or hasattr(type(obj), name):  # a property has raised, and raises the same again
        return object.__getattribute__(obj, name)
    hint = did_you_mean(name, (known for known in dir(obj) if not known.startswith("_")))
    raise AttributeError(f"{type(obj).__name__} has no {name!r}.{hint}")


def _suggesting_keywords(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*args: object, **keywords: object) -> Any:
        __tracebackhide__ = True
        try:
            return method(*args, **keywords)
        except TypeError as error:
            for keyword in keywords:
                if str(error) == f"{method.__qualname__}() got an unexpected keyword argument {keyword!r}":
                    hint = did_you_mean(keyword, inspect.signature(method).parameters)
                    raise TypeError(f"{error}.{hint}") from None
            raise

    @wraps(method)
    async def call_and_await(*args: object, **keywords: object) -> object:
        __tracebackhide__ = True
        return await call(*args, **keywords)

    return call_and_await if inspect.iscoroutinefunction(method) else call
