"""One version of a custom resource: how its bodies are decoded and validated."""

from __future__ import annotations

import json
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from kvtest.api.frozen import Json
from kvtest.schema.builtin.catalogs import Catalog
from kvtest.schema.builtin.decoding import Decoded
from kvtest.schema.builtin.gotypes import OBJECT_META
from kvtest.schema.builtin.scalars import DecodeError, Mismatch
from kvtest.schema.embedded import validate_embedded
from kvtest.schema.fields import FieldError, Invalid
from kvtest.schema.nodes import Schema
from kvtest.schema.paths import ABSENT
from kvtest.schema.pruning import Pruner
from kvtest.schema.validation import NO_PATH, Validator, under

if TYPE_CHECKING:
    from kvtest.schema.cel.rules import Rules

_RATCHETING_SINCE = 30
_STATUS_RULES_RATCHET_SINCE = 33
_BLOCKS_RULES = {f"FieldValue{reason}" for reason in ("NotSupported", "Required", "TooLong", "TooMany", "TypeInvalid")}
_RULES_SKIPPED = (
    "some validation rules were not checked because the object was invalid; "
    "correct the existing errors to complete validation"
)


def custom_type(catalog: Catalog, open_api: Json | None) -> CustomType:
    """The type for a CRD version's `openAPIV3Schema`. Equal schemas share one, so that each is compiled once."""
    return _by_content(catalog, json.dumps(open_api or {"x-kubernetes-preserve-unknown-fields": True}))


@lru_cache(maxsize=512)
def _by_content(catalog: Catalog, text: str) -> CustomType:
    return CustomType(catalog, json.loads(text))


class CustomType:
    def __init__(self, catalog: Catalog, open_api: Json, *, is_resource: bool = True) -> None:
        self._catalog = catalog
        self._root = open_api | {"x-kubernetes-embedded-resource": True} if is_resource else open_api
        self._pruner = Pruner(self._root, partial(catalog.decoders.decode, OBJECT_META))
        self._validator = Validator(self._root, catalog.minor)

    @cached_property
    def schema(self) -> Schema:
        return Schema(self._root, metadata=self._catalog.schema(OBJECT_META))

    def decode(self, body: Any, old: Json | None = None) -> Decoded:
        """`body` pruned and defaulted. Raises `DecodeError`. `old` must have been decoded by this same type."""
        if not isinstance(body, dict):
            raise DecodeError(Mismatch(body, "map[string]interface {}").message)
        unknown: list[str] = []
        try:
            decoded = self._pruner.decode(body, old, "", unknown)
        except RecursionError:
            raise DecodeError("exceeded max depth") from None
        return Decoded(decoded, sorted(unknown, key=lambda path: (not path.startswith("metadata."), path)))

    def validate(
        self, new: Json, old: Json | None = None, *, status: bool = False, warnings: list[str] | None = None
    ) -> list[FieldError]:
        """What is wrong with a decoded object, apart from its own metadata. `status` is for that subresource."""
        before = old if old is not None and self._catalog.minor >= _RATCHETING_SINCE else ABSENT
        findings = self._validator.check(new, before)
        errors = self._status_errors(new, before) if status else findings.values + findings.embedded
        if findings.duplicates and not (old is not None and self._validator.check(old).duplicates):
            errors += findings.duplicates
        if self._rules is None:
            return errors
        if any(error.reason in _BLOCKS_RULES for error in errors):
            return [*errors, Invalid(NO_PATH, None, _RULES_SKIPPED)]
        for error, forgivable in self._rules.check(new, ABSENT if old is None else old):
            if not forgivable or before is ABSENT or (status and self._catalog.minor < _STATUS_RULES_RATCHET_SINCE):
                errors.append(error)
            elif warnings is not None:
                warnings.append(str(error))
        return errors

    def validate_default(self, path: str, *, may_prune: bool) -> list[FieldError]:
        """What is wrong with this schema's own default."""
        default = self._root["default"]
        unknown: list[str] = []
        try:
            self._pruner.decode(default, ABSENT, "", unknown)
        except DecodeError as error:
            return [Invalid(path, default, str(error))]
        pruned = [name for name in unknown if ".metadata." not in f".{name}"]
        errors = [Invalid(path, default, "must not have unknown fields")] if pruned and not may_prune else []
        findings = self._validator.check(default)
        found = findings.embedded or findings.values
        if self._root.get("x-kubernetes-embedded-resource") and isinstance(default, dict):
            errors += validate_embedded(default, path, self._catalog.minor)
        if not found and self._rules:
            found = [failure.error for failure in self._rules.check(default, default)]
        return errors + under(path, found)

    def _status_errors(self, new: Json, old: Any) -> list[FieldError]:
        validator = self._validator.property("status")
        if validator is None or "status" not in new:
            return []
        errors = validator.check(new["status"], ABSENT if old is ABSENT else old.get("status", ABSENT)).values
        return under("status", errors) if self._catalog.minor >= 31 else errors

    @cached_property
    def _rules(self) -> Rules | None:
        if '"x-kubernetes-validations"' not in json.dumps(self._root):
            return None
        from kvtest.schema.cel.rules import Rules

        return Rules(self._root)
