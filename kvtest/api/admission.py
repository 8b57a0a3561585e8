"""Admission as plain functions. The fake server calls them in-process; a real one calls them as webhooks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from kvtest.api.answers import require_plain
from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json

Operation: TypeAlias = Literal["CREATE", "UPDATE", "DELETE", "CONNECT"]


@dataclass(slots=True)
class Review:
    """What a webhook is asked about. A mutating one edits `object` in place; everything else is read-only."""

    operation: Operation
    username: str
    namespace: str
    name: str
    object: Json
    """Empty for a delete. For a connect, it is a PodExecOptions or the like."""
    old: Json
    """Empty for a create."""
    dry_run: bool = False
    warnings: list[str] = field(default_factory=list)
    groups: tuple[str, ...] = ()
    """Those of `username`."""


@dataclass(frozen=True, slots=True)
class Webhook:
    """A rule and its function, which refuses by raising an `ApiError`.

    The server keeps that error's code, reason and details, and puts
    `admission webhook "NAME" denied the request: ` before its message.
    """

    name: str
    api_version: str
    resource: str
    """A plural, with the subresource if there is one: `pods/eviction`."""
    operations: tuple[Operation, ...]
    review: Callable[[Review], None]
    mutating: bool = False

    def __post_init__(self) -> None:
        """Each of these would give a webhook that admits everything."""
        require_plain(self.review, f"the review of the webhook {self.name}")
        operations = [self.operations] if isinstance(self.operations, str) else self.operations
        if not operations or not set(get_args(Operation)).issuperset(operations):
            raise UsageError(f"a webhook's operations are some of {get_args(Operation)}, not {self.operations!r}")
        if self.resource != self.resource.lower():
            raise UsageError(f"a webhook's resource is a plural in lower case, such as 'pods', not {self.resource!r}")
