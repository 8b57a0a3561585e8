"""A pod as the standards look at it, and the phrases in which they name its parts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from kvtest.api.frozen import EMPTY, Json
from kvtest.schema.fields import quote
from kvtest.schema.values import dig


class Offence(NamedTuple):
    """Who has a forbidden setting, such as `pod and container "a"`, and its values. `who` is empty if nobody has."""

    who: str
    values: list[Any]


class Subject:
    def __init__(self, pod: Json, minor: int, server: int) -> None:
        """`pod` may be a template. `minor` is the version of the standards, and `server` that of Kubernetes."""
        self.minor, self.server = minor, server
        self.spec: Json = pod.get("spec", EMPTY)
        self.annotations: Json = pod.get("metadata", EMPTY).get("annotations", EMPTY)
        lists = ("initContainers", "containers", "ephemeralContainers")
        self.containers: list[Json] = [each for key in lists for each in self.spec.get(key, ())]

    def setting(self, path: str, is_forbidden: Callable[[Any], object] = bool) -> Offence:
        """Judges one field of `securityContext`, wherever it is set."""

        def forbidden(holder: Json) -> list[Any]:
            value = dig(holder, f"securityContext.{path}")
            return [value] if value is not None and is_forbidden(value) else []

        own, theirs = forbidden(self.spec), self.containers_with(forbidden)
        return Offence(" and ".join(filter(None, ("pod" if own else "", theirs.who))), [*own, *theirs.values])

    def containers_with(self, forbidden: Callable[[Json], Sequence[Any]]) -> Offence:
        found = [(each["name"], values) for each in self.containers if (values := forbidden(each))]
        return Offence(named("container", [name for name, _ in found]), [each for _, all_ in found for each in all_])

    def containers_where(self, offends: Callable[[Json], object]) -> str:
        return named("container", [each["name"] for each in self.containers if offends(each)])

    def left_unset(self, path: str) -> str:
        """The containers that have this field of `securityContext` neither of their own nor from the pod."""
        path = f"securityContext.{path}"
        return "" if dig(self.spec, path) is not None else self.containers_where(lambda each: dig(each, path) is None)


def plural(noun: str, things: Sequence[Any]) -> str:
    return noun if len(things) == 1 else f"{noun}s"


def quoted(values: Iterable[str]) -> str:
    return ", ".join(f'"{value}"' for value in values)


def named(noun: str, names: Sequence[str]) -> str:
    return f"{plural(noun, names)} {quoted(names)}" if names else ""


def uses(who: str) -> str:
    return f"{who} {'use' if who.partition(' ')[0].endswith('s') else 'uses'}"


def distinct(values: Iterable[Any]) -> list[str]:
    return sorted(set(map(str, values)))


def assignments(annotations: Json, keys: Iterable[str]) -> list[str]:
    return sorted(f"{key}={quote(annotations[key])}" for key in keys)
