"""CustomResourceDefinition objects. `definitions` serves what they define, and `schema.vetting` checks schemas."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.rules import Rules, WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import Scope
from kvtest.fakes.apiserver.kinds.parts.webhook_clients import client_config, review_versions
from kvtest.schema import catalog, names
from kvtest.schema.embedded import validate_kind
from kvtest.schema.fields import (
    Duplicate,
    FieldError,
    Forbidden,
    Immutable,
    Invalid,
    NotSupported,
    Required,
    TooMany,
    quote,
)
from kvtest.schema.values import dig
from kvtest.schema.vetting import unrecognised_formats, vet
from kvtest.schema.vetting.places import Place, walk

_APPROVAL = "api-approved.kubernetes.io"
_COLUMN_TYPES = ("boolean", "date", "integer", "number", "string")
_COLUMN_FORMATS = ("byte", "date", "date-time", "double", "float", "int32", "int64", "password")
_MOST_SELECTABLE = 8
_LONGEST_WARNING = 256


class CustomResourceDefinition(Rules):
    unconditional_update: ClassVar[bool] = False
    generation_fields: ClassVar[tuple[str, ...]] = ("spec",)

    def default(self, obj: Json, context: WriteContext) -> None:
        own_names = editable(obj, "spec", "names")
        if kind := own_names.get("kind"):
            own_names.setdefault("singular", kind.lower())
            own_names.setdefault("listKind", f"{kind}List")
        conversion = obj["spec"].setdefault("conversion", {"strategy": "None"})
        if dig(conversion, "webhook.clientConfig.service"):
            conversion["webhook"]["clientConfig"]["service"].setdefault("port", 443)
        for version in obj["spec"].get("versions") or ():
            if context.minor < 31:
                version.pop("selectableFields", None)
            if context.minor < 30 and dig(version, "schema.openAPIV3Schema"):
                _drop_optional_old_self(version["schema"]["openAPIV3Schema"])

    def prepare_create(self, obj: Json, context: WriteContext) -> None:
        stored = _storage_versions(obj)[:1] or None
        obj["status"] = {"conditions": None, "acceptedNames": {"plural": "", "kind": ""}, "storedVersions": stored}

    def prepare_update(self, obj: Json, old: Json, context: WriteContext) -> None:
        stored = old["status"].get("storedVersions") or []
        if added := [name for name in _storage_versions(obj)[:1] if name not in stored]:
            editable(obj, "status")["storedVersions"] = [*stored, *added]

    def prepare_status(self, obj: Json, old: Json, context: WriteContext) -> None:
        if not obj["status"].get("storedVersions"):
            editable(obj, "status")["storedVersions"] = _storage_versions(obj)

    def validate_create(self, obj: Json, context: WriteContext) -> Iterable[FieldError]:
        spec, name = obj["spec"], obj["metadata"].get("name", "")
        if name and name != f"{spec['names']['plural']}.{spec['group']}":
            yield Invalid("metadata.name", name, 'must be spec.names.plural+"."+spec.group')
        yield from _validate_spec(spec, context.minor)
        yield from _validate_stored_versions(obj, context.minor)
        yield from _validate_approval(obj)

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Iterable[FieldError]:
        if obj["spec"] != old["spec"]:
            yield from _validate_spec(obj["spec"], context.minor)
        conditions = old["status"].get("conditions") or ()
        established = any((item["type"], item["status"]) == ("Established", "True") for item in conditions)
        for path in ("spec.scope", "spec.names.kind") * established + ("spec.group", "spec.names.plural"):
            if dig(obj, path) != dig(old, path):
                yield Immutable(path, dig(obj, path))
        yield from _validate_stored_versions(obj, context.minor)
        yield from _validate_approval(obj)

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Iterable[FieldError]:
        return _validate_names(obj["status"]["acceptedNames"], "status.acceptedNames")

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterable[str]:
        if context.minor < 34 or (old and obj["spec"] is old["spec"]):
            return []
        known = _unrecognised_formats(old, context.minor) if old else []
        unknown = _unrecognised_formats(obj, context.minor)
        return [f"unrecognized format {quote(name)}" for name in unknown if name not in known]


def _storage_versions(obj: Json) -> list[str]:
    return [version["name"] for version in obj["spec"].get("versions") or () if version["storage"]]


def _drop_optional_old_self(schema: Json) -> None:
    for place in walk(Place(schema, "")):
        for rule in place.schema.get("x-kubernetes-validations", ()):
            rule.pop("optionalOldSelf", None)


def _unrecognised_formats(obj: Json, minor: int) -> list[str]:
    schemas = [dig(version, "schema.openAPIV3Schema") or {} for version in obj["spec"].get("versions") or ()]
    return list(dict.fromkeys(name for schema in schemas for name in unrecognised_formats(schema, minor)))


def _validate_spec(spec: Json, minor: int) -> Iterator[FieldError]:
    group, versions = spec["group"], spec.get("versions") or []
    if not group:
        yield Required("spec.group")
    elif complaints := names.dns_subdomain(group):
        yield Invalid("spec.group", group, ",".join(complaints))
    elif "." not in group:
        yield Invalid("spec.group", group, "should be a domain with at least one dot")
    yield from _validate_choice(spec["scope"], ("Cluster", "Namespaced"), "spec.scope")

    for index, version in enumerate(versions):
        yield from _validate_version(version, f"spec.versions[{index}]", minor)
    if len({version["name"] for version in versions}) < len(versions):
        yield Invalid("spec.versions", versions, "must contain unique version names")
    if sum(version["storage"] for version in versions) != 1:
        yield Invalid("spec.versions", versions or None, "must have exactly one version marked as storage version")
    if versions and versions[0]["name"]:
        yield from _validate_label(versions[0]["name"], "spec.version")

    for key in ("plural", "singular", "kind", "listKind"):
        if not spec["names"].get(key):
            yield Required(f"spec.names.{key}")
    yield from _validate_names(spec["names"], "spec.names")
    yield from _validate_version_parts(versions, minor)
    yield from _validate_conversion(spec["conversion"], minor)
    if spec.get("preserveUnknownFields"):
        advice = (
            "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead"
        )
        yield Invalid("spec.preserveUnknownFields", True, advice)


def _validate_choice(value: str, choices: tuple[str, ...], path: str) -> Iterator[FieldError]:
    if not value:
        yield Required(path)
    elif value not in choices:
        yield NotSupported(path, value, choices)


def _validate_label(label: str, path: str) -> Iterator[FieldError]:
    if complaints := names.dns_1035_label(label):
        yield Invalid(path, label, ",".join(complaints))


def _validate_names(given: Json, path: str) -> Iterator[FieldError]:
    for key in ("plural", "singular", "kind", "listKind"):
        if given.get(key):
            yield from (validate_kind if key in ("kind", "listKind") else _validate_label)(given[key], f"{path}.{key}")
    for key in ("shortNames", "categories"):
        for index, label in enumerate(given.get(key, ())):
            yield from _validate_label(label, f"{path}.{key}[{index}]")
    if given.get("kind") and given["kind"] == given.get("listKind"):
        yield Invalid(f"{path}.listKind", given["kind"], "kind and listKind may not be the same")


def _validate_version(version: Json, path: str, minor: int) -> Iterator[FieldError]:
    if dig(version, "schema.openAPIV3Schema") is None:
        yield Required(f"{path}.schema.openAPIV3Schema", "" if minor >= 34 else "schemas are required")
    yield from _validate_label(version["name"], f"{path}.name")
    if (warning := version.get("deprecationWarning")) is None:
        return
    where = f"{path}.deprecationWarning"
    if not version.get("deprecated"):
        yield Invalid(where, warning, "can only be set for deprecated versions")
    elif len(warning) > _LONGEST_WARNING:
        yield Invalid(where, warning, f"must be <= {_LONGEST_WARNING} characters long")
    elif not warning:
        yield Invalid(where, warning, "must not be an empty string")
    elif not warning.isprintable():
        index = [character.isprintable() for character in warning].index(False)
        yield Invalid(
            where,
            warning,
            f"must only contain printable UTF-8 characters; non-printable character found at index {index}",
        )


def _validate_version_parts(versions: list[Json], minor: int) -> Iterator[FieldError]:
    known = catalog(f"1.{minor}")
    for path, schema, holders in _parts(versions, "schema", "validation"):
        if "openAPIV3Schema" in schema:
            has_status = any(dig(version, "subresources.status") is not None for version in holders)
            yield from vet(known, schema["openAPIV3Schema"], f"{path}.openAPIV3Schema", has_status=has_status)
    for path, subresources, _ in _parts(versions, "subresources"):
        if "scale" in subresources:
            yield from _validate_scale(subresources["scale"], f"{path}.scale")
    for path, columns, _ in _parts(versions, "additionalPrinterColumns"):
        for index, column in enumerate(columns):
            yield from _validate_column(column, f"{path}[{index}]")
    for path, selectable, holders in _parts(versions, "selectableFields"):
        yield from _validate_selectable(selectable, dig(holders[0], "schema.openAPIV3Schema") or {}, path)


def _parts(versions: list[Json], key: str, shared_key: str = "") -> Iterator[tuple[str, Any, list[Json]]]:
    """The path, value and versions of each `key`. One that all versions share is reported under `spec`."""
    if versions and all(key in version and version[key] == versions[0][key] for version in versions):
        yield f"spec.{shared_key or key}", versions[0][key], versions
        return
    for index, version in enumerate(versions):
        if key in version:
            yield f"spec.versions[{index}].{key}", version[key], [version]


def _validate_scale(scale: Json, path: str) -> Iterator[FieldError]:
    for key, roots, place in (
        ("specReplicasPath", (".spec.",), ".spec"),
        ("statusReplicasPath", (".status.",), ".status"),
        ("labelSelectorPath", (".spec.", ".status."), "either .spec or .status"),
    ):
        value = scale.get(key, "")
        if not value:
            if key != "labelSelectorPath":
                yield Required(f"{path}.{key}")
        elif not value.startswith("."):
            yield Invalid(f"{path}.{key}", value, "must be a simple json path starting with .")
        elif not value.startswith(roots):
            yield Invalid(f"{path}.{key}", value, f"should be a json path under {place}")


def _validate_column(column: Json, path: str) -> Iterator[FieldError]:
    if not column["name"]:
        yield Required(f"{path}.name")
    if column["type"] not in _COLUMN_TYPES:
        detail = f"must be one of {','.join(_COLUMN_TYPES)}"
        yield Invalid(f"{path}.type", column["type"], detail) if column["type"] else Required(f"{path}.type", detail)
    if "format" in column and column["format"] not in _COLUMN_FORMATS:
        yield Invalid(f"{path}.format", column["format"], f"must be one of {','.join(_COLUMN_FORMATS)}")
    if not column["jsonPath"]:
        yield Required(f"{path}.JSONPath")
    elif not column["jsonPath"].startswith("."):
        yield Invalid(f"{path}.JSONPath", column["jsonPath"], "must be a simple json path starting with .")


def _validate_selectable(selectable: list[Json], schema: Json, path: str) -> Iterator[FieldError]:
    seen = set()
    for index, field in enumerate(selectable):
        text, where = field["jsonPath"], f"{path}[{index}].jsonPath"
        if not text:
            yield Required(where)
        elif problem := _selectable_problem(text, schema):
            yield Invalid(where, text, problem)
        elif text in seen:
            yield Duplicate(where, text)
        else:
            seen.add(text)
    if len(seen) > _MOST_SELECTABLE:
        yield TooMany(path, len(seen), _MOST_SELECTABLE)


def _selectable_problem(text: str, schema: Json) -> str:
    if not text.startswith("."):
        return f"is an invalid path: expected [ or . but got: {re.split('[.[]', text)[0]}"
    if "[" in text:
        return "is an invalid path: array notation is not allowed"
    for name in text[1:].split("."):
        child = schema.get("properties", {}).get(name) or schema.get("additionalProperties")
        if not isinstance(child, dict):
            return "is an invalid path: does not refer to a valid field"
        schema = child
    if text.split(".")[1] == "metadata":
        return "must not point to fields in metadata"
    if schema.get("type") not in ("string", "boolean", "integer"):
        return (
            "must point to a field of type string, boolean or integer. "
            "Enum string fields and strings with formats are allowed."
        )
    return ""


def _validate_conversion(conversion: Json, minor: int) -> Iterator[FieldError]:
    yield from _validate_choice(conversion["strategy"], ("None", "Webhook"), "spec.conversion.strategy")
    client, reviews = dig(conversion, "webhook.clientConfig"), dig(conversion, "webhook.conversionReviewVersions")
    client_path, reviews_path = "spec.conversion.webhookClientConfig", "spec.conversion.conversionReviewVersions"
    if conversion["strategy"] != "Webhook":
        for path, value in ((client_path, client), (reviews_path, reviews)):
            if value is not None:
                yield Forbidden(path, "should not be set when strategy is not set to Webhook")
        return
    if client is None:
        yield Required(client_path, "required when strategy is set to Webhook")
    else:
        yield from client_config(client, client_path, Scope(minor))
    yield from review_versions(reviews, reviews_path, Scope(minor)) if reviews else (Required(reviews_path),)


def _validate_stored_versions(obj: Json, minor: int) -> Iterator[FieldError]:
    stored, path = obj["status"].get("storedVersions"), "status.storedVersions"
    if not stored:
        yield Invalid(path, stored, "must have at least one stored version")
        return
    for name in _storage_versions(obj):
        if name not in stored:
            yield Invalid(path, stored, f"must have the storage version {name}")
    defined = [version["name"] for version in obj["spec"].get("versions") or ()]
    for index, name in enumerate(stored):
        if name not in defined:
            detail = (
                f"missing from spec.versions; {name} was previously a storage version, and must remain in "
                f"spec.versions until a storage migration ensures no data remains persisted in {name} and removes "
                f"{name} from status.storedVersions"
            )
            yield Invalid(f"{path}[{index}]", name, detail if minor >= 33 else "must appear in spec.versions")


def _validate_approval(obj: Json) -> Iterator[FieldError]:
    if not f".{obj['spec']['group']}".endswith((".k8s.io", ".kubernetes.io")):
        return
    approval, path = obj["metadata"].get("annotations", {}).get(_APPROVAL), f"metadata.annotations[{_APPROVAL}]"
    demand = f'protected groups must have approval annotation "{_APPROVAL}"'
    pointer = "see https://github.com/kubernetes/enhancements/pull/1111"
    if not approval:
        yield Required(path, f"{demand}, {pointer}")
    elif not approval.startswith("unapproved") and not re.match(r"[A-Za-z][-+.A-Za-z0-9]*://[^/]", approval):
        yield Invalid(path, approval, f'{demand} with either a URL or a reason starting with "unapproved", {pointer}')
