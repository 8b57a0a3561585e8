"""An aggregated API group as plain functions. The fake server calls them in-process; a real one, by an APIService."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

from kvtest.api.answers import require_plain
from kvtest.api.errors import NotSupported, UsageError
from kvtest.api.frozen import Json
from kvtest.api.wire import Request, Response, Verb


@dataclass(frozen=True, slots=True)
class Route:
    """A verb on a resource, and the function that answers it.

    That returns the reply's body, None for an empty one, or a `Response`. It refuses by raising an `ApiError`.
    """

    verb: Verb
    """As RBAC names it: a PUT is `update`, and a GET of a path with no object's name in it is `list`."""
    resource: str
    """A plural, with the subresource if there is one: `widgets/spin`. A last `/*` takes any further path."""
    handle: Callable[[Request], Json | Response | None]
    namespaced: bool = True
    kind: str = ""
    """What discovery says that the resource holds. Clients that go by kind need it."""

    def __post_init__(self) -> None:
        require_plain(self.handle, f"the function for {self.resource}")
        if self.verb == "watch":
            raise NotSupported(f"{self.resource} cannot be watched: a route gives one reply")
        if self.verb not in get_args(Verb):
            verbs = ", ".join(verb for verb in get_args(Verb) if verb != "watch")
            raise UsageError(f"a route's verb is one of {verbs}, not {self.verb!r}")
        if self.resource != self.resource.lower() or not all(self.resource.split("/")):
            raise UsageError(f"a route's resource is in lower case, as in 'widgets/spin', not {self.resource!r}")


@dataclass(frozen=True, slots=True)
class ApiGroup:
    name: str
    versions: Sequence[str]
    """The preferred one first. Each has all the routes."""
    routes: Sequence[Route]

    def __post_init__(self) -> None:
        if not self.name or "/" in self.name or isinstance(self.versions, str) or not self.versions:
            raise UsageError(
                "an API group has a name and a list of versions, as in ApiGroup('example.com', ['v1'], routes), "
                f"not {self.name!r} and {self.versions!r}"
            )
        if not self.routes or not all(isinstance(route, Route) for route in self.routes):
            raise UsageError(f"the routes of {self.name} are a list of one or more kvtest.Route objects")
