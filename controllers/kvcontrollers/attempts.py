"""Runs the actions of one sync that do not depend on each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from kvtest.runtime import ApiError, Retry


def attempt_all(actions: Iterable[Callable[[], None]]) -> None:
    """One that fails holds up none of the others. The last error is raised at the end."""
    last_error = None
    for action in actions:
        try:
            action()
        except (ApiError, Retry) as error:
            last_error = error
    if last_error:
        raise last_error
