"""Whether a CRD's schema is one that the server accepts. Verdicts are kept per process, by the schema's content."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache

from kvtest.api.frozen import Json
from kvtest.schema import formats
from kvtest.schema.builtin.catalogs import Catalog
from kvtest.schema.custom import CustomType
from kvtest.schema.fields import FieldError, Forbidden, Invalid
from kvtest.schema.vetting import keywords, structure
from kvtest.schema.vetting.places import Place, walk

_BESIDE_STATUS = (
    "Description Type Format Title Maximum ExclusiveMaximum Minimum ExclusiveMinimum MaxLength MinLength Pattern "
    "MaxItems MinItems UniqueItems MultipleOf Required Items Properties ExternalDocs Example XPreserveUnknownFields "
    "XValidations"
)


def vet(catalog: Catalog, schema: Json, path: str, *, has_status: bool) -> tuple[FieldError, ...]:
    """What is wrong with the `openAPIV3Schema` at `path`."""
    return _vet(catalog, json.dumps(schema), path, has_status)


@lru_cache(maxsize=512)
def _vet(catalog: Catalog, text: str, path: str, has_status: bool) -> tuple[FieldError, ...]:
    schema = json.loads(text)
    places = list(walk(Place(schema, path)))
    errors = list(_check_root(schema, path, has_status))
    refused = [error for place in places for error in keywords.check(place)]
    if not refused and any("$schema" in place.schema for place in places):
        refused = [Invalid(path, "", "OpenAPIV3Schema 'schema' is not supported")]
    if any(keywords.defeats_structure(place.schema) for place in places):
        return (*errors, *refused)
    flaws = sorted((error for place in places for error in structure.check(place)), key=str)
    if '"x-kubernetes-validations"' in text and not flaws and not refused:
        from kvtest.schema.vetting import expressions

        refused = list(expressions.check(places, catalog.minor))
        if any("compilation failed" in error.detail for error in refused):
            return (*errors, *refused)
    if not flaws:
        flaws = [error for place in places if "default" in place.schema for error in _check_default(catalog, place)]
    return (*errors, *flaws, *refused)


def unrecognised_formats(schema: Json, minor: int) -> list[str]:
    """The formats of strings that the server will ignore."""
    return _unrecognised_formats(json.dumps(schema), minor)


@lru_cache(maxsize=512)
def _unrecognised_formats(text: str, minor: int) -> list[str]:
    schemas = (place.schema for place in walk(Place(json.loads(text), "")))
    named = (schema["format"] for schema in schemas if schema.get("type") == "string" and "format" in schema)
    return [name for name in named if not formats.checker(name, minor)]


def _check_root(schema: Json, path: str, has_status: bool) -> Iterator[FieldError]:
    if has_status:
        where = "at the root of the schema if the status subresource is enabled"
        allowed = _BESIDE_STATUS.lower().split()
        if schema.get("type", "object") != "object":
            yield Invalid(f"{path}.type", schema["type"], f'only "object" is allowed as the type {where}')
        elif any(key.replace("-kubernetes-", "").replace("-", "").lower() not in allowed for key in schema):
            yield Invalid(path, schema, f"only [{_BESIDE_STATUS}] fields are allowed {where}")
    if schema.get("nullable"):
        yield Forbidden(f"{path}.nullable", "nullable cannot be true at the root")


def _check_default(catalog: Catalog, place: Place) -> list[FieldError]:
    if any(outer.step == "additionalProperties" for outer in place.lineage):
        return []  # the server doesn't look there
    custom = CustomType(catalog, place.schema, is_resource=place.parent is None)
    return custom.validate_default(f"{place.path}.default", may_prune=place.in_metadata)
