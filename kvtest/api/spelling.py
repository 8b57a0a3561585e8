"""Names as a user writes them: the one that a class goes by, and the one that a typo was meant to be."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kvtest.api.errors import did_you_mean

_UNEXPECTED_KEYWORD = re.compile(r"(\S+)\(\) got an unexpected keyword argument '(\w+)'")


def hyphenated(class_name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", class_name).lower()


class Suggesting:
    """A base for what a test talks to. A mistyped attribute is answered with the nearest valid name."""

    if not TYPE_CHECKING:  # hidden from type checkers, which should catch the typo sooner

        def __getattr__(self, name):
            __tracebackhide__ = True
            if name.startswith("_") or hasattr(type(self), name):  # a property has raised, and raises the same again
                return object.__getattribute__(self, name)
            hint = did_you_mean(name, (known for known in dir(self) if not known.startswith("_")))
            raise AttributeError(f"{type(self).__name__} has no {name!r}.{hint}")


def suggest_keyword(error: BaseException) -> None:
    """If a method of a `Suggesting` class got a mistyped keyword, adds the nearest to the message, as 3.13 does."""
    if not isinstance(error, TypeError) or not (refused := _UNEXPECTED_KEYWORD.fullmatch(str(error))):
        return
    for method in _methods(Suggesting):
        if inspect.isfunction(method) and method.__qualname__ == refused[1]:
            if hint := did_you_mean(refused[2], inspect.signature(method).parameters):
                error.args = (f"{error}.{hint}",)
            return


def _methods(base: type[Suggesting]) -> Iterator[object]:
    for subclass in base.__subclasses__():
        yield from vars(subclass).values()
        yield from _methods(subclass)
