"""Runs a test as pytest would, with fresh function-scoped fixtures, but so that nobody hears of it."""

from __future__ import annotations

import warnings
from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from kvtest.explore.attempt import Attempt

ATTEMPT: pytest.StashKey[Attempt] = pytest.StashKey()

_PLAIN_SUBTESTS = SimpleNamespace(test=lambda *_, **__: nullcontext())
"""The real fixture logs reports of its own, and swallows failures."""


def run_quietly(item: Any, attempt: Attempt) -> None:
    """Fixtures of wider scope stay up."""
    item.stash[ATTEMPT] = attempt
    sections, properties = list(item._report_sections), list(item.user_properties)
    try:
        if _passes(item, attempt, "setup"):
            if "subtests" in item.funcargs:
                item.funcargs["subtests"] = _PLAIN_SUBTESTS
            _passes(item, attempt, "call")
        _passes(item, attempt, "teardown", nextitem=item.parent)
    finally:
        del item.stash[ATTEMPT]
        item._report_sections[:], item.user_properties[:] = sections, properties
        item._initrequest()
        if vars(item).pop("_instance", None) is not None:
            item._obj = None


def _passes(item: pytest.Item, attempt: Attempt, when: Any, **arguments: object) -> bool:
    phase = partial(getattr(item.ihook, f"pytest_runtest_{when}"), item=item, **arguments)
    with warnings.catch_warnings(record=True):  # the reported run issues them again
        call = pytest.CallInfo.from_call(phase, when, (pytest.exit.Exception, KeyboardInterrupt))
    raised, call.excinfo = call.excinfo, None  # rendering a traceback that nobody reads would cost more than the run
    bowed_out = (
        raised and attempt.is_disturbed and raised.errisinstance((pytest.skip.Exception, pytest.xfail.Exception))
    )
    if raised and not bowed_out:
        attempt.fail(raised.value)
    item.ihook.pytest_runtest_makereport(item=item, call=call)  # fixtures such as tmp_path rely on it
    return raised is None
