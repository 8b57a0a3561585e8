"""Judges what a test's own functions return. Python takes almost anything for true, so a slip would pass unseen."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Callable
from functools import lru_cache, partial
from types import AsyncGeneratorType, CodeType, CoroutineType, GeneratorType

from kvtest.api.errors import UsageError
from kvtest.api.objects import Condition

Warn = Callable[[str], None]

_ASYNC = "Write it with def, not async def."
_YIELDS = "Write it without yield."


def source_of(function: Callable[..., object]) -> str:
    code = getattr(function, "__code__", None)
    if code is None or code.co_name != "<lambda>":
        return getattr(function, "__name__", repr(function))
    return f"the lambda on line {code.co_firstlineno}"


_RUNS_LATER = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR | inspect.CO_GENERATOR


def require_plain(function: object, role: str) -> None:
    """Refuses a function whose body a call would not run."""
    __tracebackhide__ = True
    code = getattr(function, "__code__", None)
    if isinstance(code, CodeType) and not code.co_flags & _RUNS_LATER:  # saves asking three times, for every handler
        return
    if not callable(function):
        raise UsageError(f"{role} is a function, not {function!r:.80}. Pass it uncalled, or write lambda before it.")
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise UsageError(f"{role} cannot be an async function, since nothing would await it. {_ASYNC}")
    if inspect.isgeneratorfunction(function):
        raise UsageError(f"{role} cannot be a generator, since its body would never run. {_YIELDS}")


def require_done(result: object, function: Callable[..., object]) -> None:
    """Refuses work that a function has handed back undone, as a wrapper of an async function or a generator does."""
    __tracebackhide__ = True
    if isinstance(result, CoroutineType):
        result.close()  # or Python would warn of it too, at some later time
    if isinstance(result, CoroutineType | AsyncGeneratorType):
        raise UsageError(f"{source_of(function)} returned a coroutine, which nothing will await. {_ASYNC}")
    if isinstance(result, GeneratorType | map | filter | zip):
        advice = "To test each item, write all(...) or any(...) around it; to do something with each, write a for loop."
        raise UsageError(f"{source_of(function)} returned a generator, which nothing will run. {advice}")


def is_true(answer: object, function: Callable[..., object], warn: Warn) -> bool:
    """Whether `answer` is true, with an error or a warning if it is so only by accident."""
    __tracebackhide__ = True
    if answer is None or isinstance(answer, bool):
        return bool(answer)
    require_done(answer, function)
    if doubt := _doubt_about(answer):
        warn(f"{source_of(function)} returned {doubt}")
    return bool(answer)


def passes(check: Callable[..., object], answer: object, warn: Warn) -> bool:
    """For a check that may also assert and return nothing. Only `False` says that it has failed."""
    __tracebackhide__ = True
    code = getattr(check, "__code__", None)
    if answer is None and code and code.co_name == "<lambda>" and _only_reads(code):
        warn(f"{source_of(check)} returned None, which counts as holding, since only False fails. Add `is not None`.")
    if answer is None or isinstance(answer, bool):
        return answer is not False
    if not is_true(answer, check, warn) or (isinstance(answer, str) and " " in answer):
        advice = "Use assert, or return a bool: bool(...) if it must not be empty, and not (...) if it must."
        warn(f"{source_of(check)} returned {answer!r:.60}, which counts as holding, since only False fails. {advice}")
    return True


def about_condition(condition: Condition) -> str:
    name, status = condition.type, condition.status
    return (
        f"the condition {name}={status}, which counts as true because it is present. "
        f"Write status.is_true({name!r}), or status.condition({name!r}).status == {status!r}."
    )


@lru_cache(maxsize=256)
def _only_reads(code: CodeType) -> bool:
    """Whether a lambda is like `lambda world: world.find(...)`, which has no way to assert."""
    steps = [step.opname for step in dis.get_instructions(code)]
    first = next((step for step in steps if step.startswith("LOAD")), "")
    return first.startswith("LOAD_FAST") and code.co_argcount == 1 and not any("JUMP" in step for step in steps)


def _doubt_about(answer: object) -> str:
    if isinstance(answer, Condition):
        return about_condition(answer) if answer.raw and answer.status != "True" else ""
    if isinstance(answer, str):
        is_a_no = answer in ("False", "false", "Unknown")
        return f"the string {answer!r}, which counts as true. Compare it, as in == 'True'." if is_a_no else ""
    if inspect.isroutine(answer) or isinstance(answer, partial):
        name = getattr(answer, "__name__", "function")
        return f"{name} itself, which always counts as true. Call it: {name}(...)."
    if isinstance(answer, list | tuple | set) and any(item is False for item in answer):
        return f"{answer!r:.60}, which counts as true because it is not empty. Write all(...) or any(...) around it."
    return ""
