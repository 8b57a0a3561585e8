"""From the bytes of a request body to JSON values. Whatever the bytes, the cost is in proportion to their number."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, NoReturn

from kvtest.fakes.apiserver.bodies import Ambiguous
from kvtest.fakes.apiserver.values import MOST_BYTES, MOST_DEPTH, is_too_deep

_TOO_DEEP = "exceeded max depth"


def parse_json(data: bytes) -> Any:
    """Raises `ValueError`. Of two equal keys the last wins, and the result is `Ambiguous`."""
    ambiguous: list[Ambiguous] = []

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        if len(result) == len(pairs):
            return result
        ambiguous.append(Ambiguous(result))
        ambiguous[-1].duplicates = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
        return ambiguous[-1]

    text = data.decode(errors="replace")
    try:
        value = json.loads(text, object_pairs_hook=mapping, parse_constant=_refuse_constant, parse_float=_finite)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        ended = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        found = "unexpected end of JSON input" if ended else f"invalid character {text[error.pos]!r}: {error}"
        raise ValueError(found) from None
    if text.count("{") + text.count("[") > MOST_DEPTH and is_too_deep(value):
        raise ValueError(_TOO_DEEP)
    if ambiguous and isinstance(value, dict):
        duplicates = [path[1:] for path in _duplicates(value)]
        value = Ambiguous(value)
        value.duplicates = duplicates
    return value


def parse_yaml(data: bytes) -> Any:
    """Raises `ValueError`."""
    try:
        return parse_json(data)
    except ValueError as error:
        if str(error) == _TOO_DEEP:
            raise
    import yaml

    try:
        _check_expansion(data)
        value = next(yaml.load_all(data, _loader()), None)
        return parse_json(json.dumps(value, allow_nan=False).encode())
    except (yaml.YAMLError, TypeError, RecursionError) as error:
        raise ValueError(f"error converting YAML to JSON: yaml: {error}") from None


def _refuse_constant(text: str) -> NoReturn:
    raise ValueError(f"invalid character {text[0]!r} looking for beginning of value")


def _finite(text: str) -> float:
    if math.isinf(number := float(text)):
        raise ValueError(f"json: cannot unmarshal number {text} into Go value of type float64")
    return number


def _duplicates(value: Any) -> Iterator[str]:
    if isinstance(value, Ambiguous):
        yield from (f".{key}" for key in value.duplicates)
    if isinstance(value, dict):
        yield from (f".{key}{path}" for key, child in value.items() for path in _duplicates(child))
    elif isinstance(value, list):
        yield from (f"[{index}]{path}" for index, item in enumerate(value) for path in _duplicates(item))


def _check_expansion(data: bytes) -> None:
    """Refuse what would be too deep, or too large with its aliases spelt out, before anything is built."""
    import yaml

    size = 0
    sizes: dict[str | None, int] = {}
    unfinished: list[tuple[str | None, int]] = []
    for event in yaml.parse(data, _loader()):
        if isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            unfinished.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unfinished.pop()
            sizes[anchor] = size - start
        if len(unfinished) > MOST_DEPTH:
            raise ValueError(_TOO_DEEP)
        if size > MOST_BYTES:
            raise ValueError("error converting YAML to JSON: yaml: document contains excessive aliasing")


@cache
def _loader() -> Any:
    """A safe loader for which a time is just text."""
    import yaml

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    loader.add_constructor("tag:yaml.org,2002:timestamp", yaml.SafeLoader.construct_yaml_str)
    return loader
