"""Which objects a list or a watch is about."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.selectors import Requirement, parse_fields, parse_labels

Reader: TypeAlias = Callable[[Json], str | None]

NAME, NAMESPACE = "metadata.name", "metadata.namespace"
METADATA_FIELDS: Mapping[str, Reader] = {
    NAME: lambda obj: obj["metadata"]["name"],
    NAMESPACE: lambda obj: obj["metadata"].get("namespace", ""),
}


class Term(NamedTuple):
    """A requirement on one label or field."""

    dimension: str
    """Names the label or field. Terms with the same dimension share an index."""
    read: Reader
    requirement: Requirement

    def matches(self, obj: Json) -> bool:
        value = self.read(obj)
        return self.requirement.matches(EMPTY if value is None else {self.requirement.key: value})


class Query(NamedTuple):
    terms: tuple[Term, ...] = ()

    def matches(self, obj: Json) -> bool:
        for term in self.terms:  # noqa: SIM110 (a generator would double the cost, for every watcher and every write)
            if not term.matches(obj):
                return False
        return True

    def of_identity(self) -> Query:
        """The part that is about the name and the namespace, which no conversion changes."""
        return Query(tuple(term for term in self.terms if term.dimension in METADATA_FIELDS))

    @property
    def is_selective(self) -> bool:
        """Whether it asks for less than a whole namespace."""
        return any(term.dimension != NAMESPACE for term in self.terms)


def parse_query(
    params: Mapping[str, str], field_reader: Callable[[str], Reader], namespace: str = "", name: str = ""
) -> Query:
    """The terms come narrowest first, as far as one can tell without looking at the objects."""
    try:
        labels = _label_terms(params.get("labelSelector", ""))
        fields = parse_fields(params.get("fieldSelector", "")).requirements
    except ValueError as error:
        raise BadRequest(str(error)) from None
    terms = [field_is(NAME, name)] if name else []
    terms += [Term(each.key, field_reader(each.key), each) for each in fields]
    terms += labels
    if namespace:
        terms.append(field_is(NAMESPACE, namespace))
    return Query(tuple(terms))


@lru_cache(maxsize=1024)
def field_is(field: str, value: str) -> Term:
    return Term(field, METADATA_FIELDS[field], Requirement(field, "In", (value,)))


@lru_cache(maxsize=1024)
def _label_terms(selector: str) -> tuple[Term, ...]:
    requirements = parse_labels(selector).requirements
    return tuple(Term(f"label {each.key}", partial(_label, each.key), each) for each in requirements)


def _label(key: str, obj: Json) -> str | None:
    value: str | None = obj["metadata"].get("labels", EMPTY).get(key)
    return value
