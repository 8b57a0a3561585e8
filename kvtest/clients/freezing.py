"""Makes `datetime.now()` and `time.time()` in the code under test follow a virtual clock, through freezegun."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Any

from kvtest.clients import dates
from kvtest.clients.patching import Patches
from kvtest.fakes.loop.clock import VirtualClock


@contextmanager
def following(clock: VirtualClock) -> Iterator[None]:
    import freezegun.api

    prepare_freezegun()
    start = datetime.fromtimestamp(clock.calendar.now(), UTC)
    # Ignoring pytest keeps virtual hours out of its durations.
    with freezegun.freeze_time(start, ignore=["_pytest"], real_asyncio=True) as frozen:
        # Otherwise time.time() is real within five frames of an ignored module, while datetime.now() is frozen.
        usual_limit, freezegun.api.call_stack_inspection_limit = freezegun.api.call_stack_inspection_limit, 0

        def follow(now: float) -> None:
            frozen.move_to(datetime.fromtimestamp(now, UTC))

        clock.followers.append(follow)
        (patches := Patches(dates.PATCHES)).apply()  # outside pytest, there may be no guard to do it
        try:
            yield
        finally:
            patches.undo()
            clock.followers.remove(follow)
            freezegun.api.call_stack_inspection_limit = usual_limit


@cache
def prepare_freezegun() -> None:
    """Lets freezegun live beside the official client, which it otherwise crashes on, leaving `datetime` patched.

    This is never undone: the client stays imported, and any later test of the project's may freeze the time.
    """
    import freezegun.api

    # freezegun reads every attribute of every module, which would make the lazy client import all its models.
    freezegun.configure(extend_ignore_list=["kubernetes.client", "kubernetes.aio.client"])
    # The client's pydantic models may first be imported while time is frozen, and then see these stand-ins.
    for stand_in, schema in ((freezegun.api.FakeDatetime, "datetime"), (freezegun.api.FakeDate, "date")):
        setattr(stand_in, "__get_pydantic_core_schema__", _pydantic_hook(schema))  # noqa: B010


def _pydantic_hook(schema: str) -> Any:
    return classmethod(lambda _cls, _source, _handler: {"type": schema})
