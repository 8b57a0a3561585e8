"""One YAML document to frozen JSON. libyaml does the parsing; the values are built here, within limits."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from kvtest.api.frozen import FrozenDict, FrozenList
from kvtest.api.manifests import scalars

MAX_DEPTH = 200
MAX_ALIASED = 8 * 2**20
"""How much text, roughly, aliases may add."""

TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit"
_NODE_SIZE = 8
_USUAL_CAUSES = (
    (r"^ *\t", "indent with spaces, not tabs"),
    (r"{{", "is this an unrendered template?"),
    (r"^```", "remove the Markdown fence"),
    (r"^\s*/[/*]", "only # starts a comment"),
    ("\N{NO-BREAK SPACE}", "a no-break space stands where a space should"),
)
"""What to look for on the line where parsing stopped, and on the few before it."""


class YamlError(ValueError):
    def __init__(self, problem: str, line: int) -> None:
        super().__init__(f"line {line}: {problem}")
        self.problem = problem
        self.line = line


class _Node(NamedTuple):
    value: Any
    size: int
    height: int


def parse_yaml(text: str, on_duplicate: Callable[[str, int], None] = lambda _key, _line: None) -> Any:
    """The value of the only document; `None` if there is none. Of two equal keys, the later wins."""
    return YamlReader().read(text, on_duplicate)


class YamlReader:
    """Reads the documents of one file, which share one allowance for aliases."""

    def __init__(self) -> None:
        self._aliased = 0
        self._line = 1
        self._anchors: dict[str, _Node] = {}

    def read(self, text: str, on_duplicate: Callable[[str, int], None]) -> Any:
        import yaml

        self._anchors.clear()
        self._on_duplicate = on_duplicate
        try:
            self._next = _loader()(text).get_event
            return self._document()
        except yaml.MarkedYAMLError as error:
            raise _syntax_error(error, text) from None
        except yaml.reader.ReaderError as error:
            character = chr(error.character) if isinstance(error.character, int) else error.character
            line = text.partition(character)[0].count("\n") + 1
            raise YamlError(f"the control character {character!r} is not allowed", line) from None
        except ValueError as error:
            raise YamlError(str(error), self._line) from None

    def _document(self) -> Any:
        self._next()
        if _kind(self._next()) == "StreamEndEvent":
            return None
        value = self._value(self._next(), 1).value
        self._next()
        if _kind(after := self._next()) != "StreamEndEvent":
            self._line = after.start_mark.line + 1
            raise ValueError("a second document starts here; put its '---' on a line of its own")
        return value

    def _value(self, event: Any, depth: int) -> _Node:
        node = self._node(event, depth)
        return node._replace(value=scalars.json_number(node.value)) if type(node.value) is float else node

    def _node(self, event: Any, depth: int) -> _Node:
        self._line = event.start_mark.line + 1
        kind = _kind(event)
        if kind == "AliasEvent":
            return self._alias(event.anchor, depth)
        if kind == "ScalarEvent":
            node = _Node(_scalar(event), _NODE_SIZE + len(event.value), 0)
        elif depth > MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        else:
            self._anchors.pop(event.anchor, None)
            node = self._mapping(depth) if kind == "MappingStartEvent" else self._sequence(depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, anchor: str, depth: int) -> _Node:
        if anchor not in self._anchors:
            raise ValueError(f"*{anchor} refers to no anchor that ends earlier in this document")
        node = self._anchors[anchor]
        self._aliased += node.size
        if self._aliased > MAX_ALIASED:
            raise ValueError(f"aliases expand to more than {MAX_ALIASED >> 20} MiB, which is the limit")
        if depth + node.height - 1 > MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        return node

    def _sequence(self, depth: int) -> _Node:
        items = []
        while _kind(event := self._next()) != "SequenceEndEvent":
            items.append(self._value(event, depth + 1))
        return _container(FrozenList(item.value for item in items), items)

    def _mapping(self, depth: int) -> _Node:
        """Entries and merges take effect in the order written: `<<` overrides the keys above it."""
        fields: dict[str, Any] = {}
        written: set[str] = set()
        parts = []
        while _kind(event := self._next()) != "MappingEndEvent":
            key = self._node(event, depth + 1)
            name = scalars.key_text(key.value)
            parts += [key, value := self._value(self._next(), depth + 1)]
            if name == "<<" and not getattr(event, "style", None):
                fields |= _merged(value.value)
                continue
            if name in written:
                self._on_duplicate(name, event.start_mark.line + 1)
            written.add(name)
            fields[name] = value.value
        return _container(FrozenDict(fields), parts)


def line_of(text: str, path: Sequence[str | int]) -> int:
    """The line of the innermost part of `path` that the document has. Meant for error messages."""
    import yaml

    try:
        node: Any = yaml.compose(text, _loader())
    except yaml.YAMLError:  # valid JSON that is not YAML, or an anchor that is defined twice
        return 1
    line: int = node.start_mark.line
    for step in path:
        if isinstance(node, yaml.MappingNode):
            children = {key.value: (key, value) for key, value in node.value}
        else:
            children = dict(enumerate(zip(node.value, node.value, strict=True))) if node.id == "sequence" else {}
        if step not in children:
            break
        key, node = children[step]
        line = key.start_mark.line
    return line + 1


def _loader() -> Any:
    import yaml

    return getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def _kind(event: object) -> str:
    return type(event).__name__


def _scalar(event: Any) -> scalars.Scalar:
    if event.tag:
        return scalars.tagged(event.tag, event.value)
    return str(event.value) if event.style else scalars.plain(event.value)


def _container(value: object, parts: list[_Node]) -> _Node:
    height = max([part.height for part in parts], default=0)
    return _Node(value, _NODE_SIZE + sum([part.size for part in parts]), height + 1)


def _merged(source: object) -> dict[str, Any]:
    """Of several mappings, the first has the last word."""
    fields: dict[str, Any] = {}
    for mapping in reversed(source) if isinstance(source, list) else [source]:
        if not isinstance(mapping, dict):
            raise ValueError("'<<' takes a mapping, or a list of mappings")
        fields |= mapping
    return fields


def _syntax_error(error: Any, text: str) -> YamlError:
    lines = text.splitlines()
    # An unclosed quote or bracket is noticed at the end of the text, but the mistake is where it opens.
    noticed_late = error.problem_mark.line >= len(lines) or "simple key" in (error.context or "")
    line = (error.context_mark if noticed_late and error.context_mark else error.problem_mark).line
    if "nesting depth" in error.problem:  # libyaml looks ahead, and may reach its own limit first
        return YamlError(TOO_DEEP, line + 1)
    line = min(line, len(lines) - 1)
    nearby = "\n".join(lines[max(line - 2, 0) : line + 1])
    causes = [cause for pattern, cause in _USUAL_CAUSES if re.search(pattern, nearby, re.MULTILINE)]
    problem = f"broken YAML: {error.problem} {error.context or ''}".rstrip()
    return YamlError("; ".join([problem, *causes[:1]]), line + 1)
