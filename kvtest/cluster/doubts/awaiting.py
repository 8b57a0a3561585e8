"""An async wait that nobody awaits waits for nothing. Python says so only if and when it collects the coroutine."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, TypeVar, cast

from kvtest.api.errors import UsageError
from kvtest.timeline.call_sites import Call, call_from_the_test

Method = TypeVar("Method", bound=Callable[..., Coroutine[Any, Any, Any]])


def must_be_awaited(method: Method) -> Method:
    """For the cluster's async methods."""

    @wraps(method)
    def call(cluster: Any, *args: object, **keywords: object) -> object:
        __tracebackhide__ = True
        coroutine = method(cluster, *args, **keywords)
        made = Call(method.__name__, call_from_the_test().place)
        cluster.backend.doubts.at_end(partial(_refuse_if_unstarted, coroutine, made))
        return coroutine

    if sys.version_info >= (3, 12):
        inspect.markcoroutinefunction(call)
    else:  # `inspect` goes by this flag alone, and the interpreter does not
        call.__code__ = call.__code__.replace(co_flags=call.__code__.co_flags | inspect.CO_COROUTINE)  # type: ignore[attr-defined]
    return cast(Method, call)


def _refuse_if_unstarted(coroutine: Coroutine[Any, Any, Any], call: Call) -> str:
    __tracebackhide__ = True
    if inspect.getcoroutinestate(coroutine) != inspect.CORO_CREATED:
        return ""
    coroutine.close()
    plain = call.function.removeprefix("async_")
    raise UsageError(f"{call} was never awaited, so it waited for nothing. Write await before it, or use {plain}.")
