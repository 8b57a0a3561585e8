"""Makes `datetime.now()` and `time.time()` in the code under test follow a virtual clock, through freezegun."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Any

from kvtest.fakes.clock import VirtualClock


@contextmanager
def following(clock: VirtualClock) -> Iterator[None]:
    import freezegun

    prepare_freezegun()
    with freezegun.freeze_time(datetime.fromtimestamp(clock.now(), UTC), real_asyncio=True) as frozen:

        def follow(now: float) -> None:
            frozen.move_to(datetime.fromtimestamp(now, UTC))

        clock.followers.append(follow)
        try:
            yield
        finally:
            clock.followers.remove(follow)


@cache
def prepare_freezegun() -> None:
    """Lets freezegun live beside the official client, which it otherwise crashes on, leaving `datetime` patched."""
    import freezegun.api

    # freezegun reads every attribute of every module, which would make the lazy client import all its models.
    # Ignoring pytest keeps virtual hours out of its durations.
    freezegun.configure(extend_ignore_list=["kubernetes.client", "kubernetes.aio.client", "_pytest"])
    # Otherwise time.time() is real within five frames of an ignored module, while datetime.now() is frozen.
    freezegun.api.call_stack_inspection_limit = 0
    # The client's pydantic models may first be imported while time is frozen, and then see these stand-ins.
    for stand_in, schema in ((freezegun.api.FakeDatetime, "datetime"), (freezegun.api.FakeDate, "date")):
        setattr(stand_in, "__get_pydantic_core_schema__", _pydantic_hook(schema))  # noqa: B010


def _pydantic_hook(schema: str) -> Any:
    return classmethod(lambda _cls, _source, _handler: {"type": schema})
