"""The resources that a CustomResourceDefinition brings into being."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import Json, freeze
from kvtest.api.wire import Request
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.kinds.parts.rules import Rules, WriteContext
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.storage.query import METADATA_FIELDS, NAME, NAMESPACE, Reader
from kvtest.schema import Catalog, CustomType, custom_type, names
from kvtest.schema.fields import FieldError, Invalid
from kvtest.schema.values import dig, go_dynamic_type, go_format, identical

_VERBS = ("delete", "deletecollection", "get", "list", "patch", "create", "update", "watch")
_SUBRESOURCE_VERBS = ("get", "patch", "update")
_MOST_REPLICAS = 2**31 - 1


class CustomResource(Resource):
    def __init__(self, catalog: Catalog, crd: Json, version: Json) -> None:
        group = crd["spec"]["group"]
        super().__init__(catalog, f"{group}/{version['name']}", freeze(list(_entries(crd, version))))
        self.verbs = {**self.verbs, "": _VERBS}  # discovery stops listing some while the CRD is deleted
        self.definition = crd["metadata"]["name"]
        self.list_kind = crd["status"]["acceptedNames"]["listKind"]
        self.source = (crd["spec"], crd["status"]["acceptedNames"])
        self.version_spec = version
        self.scale_paths: Json = dig(version, "subresources.scale") or {}
        self._storage = next(each for each in crd["spec"]["versions"] if each["storage"])
        self.stored_version = f"{group}/{self._storage['name']}"
        self._has_default_status = dig(self._storage, "schema.openAPIV3Schema.properties.status.default") is not None
        if version.get("deprecated"):
            self.warning = version.get("deprecationWarning") or self._deprecation(crd["spec"]["versions"])

    @cached_property
    def type(self) -> CustomType:
        return custom_type(self.catalog, dig(self.version_spec, "schema.openAPIV3Schema"))

    @cached_property
    def rules(self) -> Rules:
        return _CustomRules(self)

    @cached_property
    def empty(self) -> Json:
        return freeze({"apiVersion": self.api_version, "kind": self.kind, "metadata": {}})

    def check_route(self, request: Request) -> None:
        verbs = self.verbs.get(request.subresource)
        is_everywhere = self.namespaced and not request.namespace and request.verb in ("list", "watch")
        if self.namespaced != bool(request.namespace) and not is_everywhere:
            raise statuses.no_such_path()
        if verbs is None:
            raise statuses.not_found(self, request.name)
        if request.verb not in verbs:
            raise statuses.verb_not_supported(self, request.verb)
        self._check_name(request)

    def served(self, stored: Json) -> Json:
        if stored["apiVersion"] == self.api_version:
            return stored
        return self._pruning_type.decode({**stored, "apiVersion": self.api_version}).object

    def stored(self, internal: Json) -> Json:
        lacks_default = "status" not in internal and self._has_default_status  # the pipeline may have dropped it
        return self.reread(internal) if lacks_default or internal["apiVersion"] != self.stored_version else internal

    def reread(self, obj: Json) -> Json:
        """`obj` as today's storage version prunes and defaults it."""
        return self._stored_type.decode({**obj, "apiVersion": self.stored_version, "kind": self.kind}).object

    def field_reader(self, field: str) -> Reader:
        if any(each["jsonPath"] == f".{field}" for each in self.version_spec.get("selectableFields", ())):
            return partial(_field_text, field)
        if field == NAME or (field == NAMESPACE and self.namespaced):
            return METADATA_FIELDS[field]
        raise BadRequest(f"field label not supported: {field}")

    @cached_property
    def _pruning_type(self) -> CustomType:
        """A read gets the defaults of the storage version only."""
        return custom_type(self.catalog, _without_defaults(dig(self.version_spec, "schema.openAPIV3Schema")))

    @cached_property
    def _stored_type(self) -> CustomType:
        return custom_type(self.catalog, dig(self._storage, "schema.openAPIV3Schema"))

    def _deprecation(self, versions: list[Json]) -> str:
        current = [each["name"] for each in versions if each["served"] and not each.get("deprecated")]
        newest = min([self.version, *current], key=version_priority)
        advice = f"; use {self.group}/{newest} {self.kind}" if newest != self.version else ""
        return f"{self.api_version} {self.kind} is deprecated{advice}"


def version_priority(version: str) -> tuple[int, int, int, str]:
    """Sorts v2, v1, v2beta1, v1beta2, v1alpha1, and then any other name."""
    match = re.fullmatch(r"v([0-9]+)(?:(alpha|beta)([0-9]+))?", version)
    if not match:
        return 3, 0, 0, version
    return {None: 0, "beta": 1, "alpha": 2}[match[2]], -int(match[1]), -int(match[3] or 0), version


def _entries(crd: Json, version: Json) -> Iterator[Json]:
    accepted = crd["status"]["acceptedNames"]
    plural, namespaced = accepted["plural"], crd["spec"]["scope"] == "Namespaced"
    common = {"singularName": "", "namespaced": namespaced, "kind": accepted["kind"]}
    aliases = {key: accepted[key] for key in ("shortNames", "categories") if key in accepted}
    is_going = "deletionTimestamp" in crd["metadata"]
    verbs = [verb for verb in _VERBS if not (is_going and verb in ("patch", "create", "update"))]
    yield {
        "name": plural,
        **common,
        "singularName": accepted["singular"],
        "verbs": verbs,
        **aliases,
        **_storage_hash(crd),
    }
    subresources: Mapping[str, Json] = version.get("subresources", {})
    if "status" in subresources:
        yield {"name": f"{plural}/status", **common, "verbs": list(_SUBRESOURCE_VERBS)}
    if "scale" in subresources:
        scale = {"group": "autoscaling", "version": "v1", "kind": "Scale"}
        yield {"name": f"{plural}/scale", **common, **scale, "verbs": list(_SUBRESOURCE_VERBS)}


def _storage_hash(crd: Json) -> Json:
    spec = crd["spec"]
    version = next(each["name"] for each in spec["versions"] if each["storage"])
    digest = hashlib.sha256(f"{spec['group']}/{version}/{spec['names']['kind']}".encode()).digest()
    return {"storageVersionHash": base64.b64encode(digest[:8]).decode()}


def _without_defaults(schema: Json) -> Json:
    bare = {key: value for key, value in schema.items() if key != "default"}
    for key in ("items", "additionalProperties"):
        if isinstance(bare.get(key), dict):
            bare[key] = _without_defaults(bare[key])
    if "properties" in bare:
        bare["properties"] = {name: _without_defaults(child) for name, child in bare["properties"].items()}
    return bare


def _field_text(path: str, obj: Json) -> str:
    value = dig(obj, path)
    return "" if value is None else go_format(value)


class _CustomRules(Rules):
    unconditional_update = False

    def __init__(self, resource: CustomResource) -> None:
        self._resource = resource

    def has_generation(self, minor: int) -> bool:
        return True

    def is_new_generation(self, obj: Json, old: Json) -> bool:
        return not identical({**obj, "metadata": None}, {**old, "metadata": None})

    def prepare_status(self, obj: Json, old: Json, context: WriteContext) -> None:
        entries = obj["metadata"].get("managedFields")
        obj["metadata"] = dict(old["metadata"])
        if entries:
            obj["metadata"]["managedFields"] = entries
        else:
            obj["metadata"].pop("managedFields", None)

    def validate_create(self, obj: Json, context: WriteContext) -> Iterable[FieldError]:
        return self._validate(obj, None, context)

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Iterable[FieldError]:
        return self._validate(obj, old, context)

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Iterable[FieldError]:
        return self._validate(obj, old, context)

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterable[str]:
        known = old["metadata"].get("finalizers", ()) if old else ()
        for finalizer in sorted(obj["metadata"].get("finalizers", ())):
            if "/" not in finalizer and finalizer not in (*known, *names.STANDARD_FINALIZERS):
                yield (
                    f'metadata.finalizers: "{finalizer}": prefer a domain-qualified finalizer name '
                    f"{'including a path (/) ' if context.minor >= 34 else ''}"
                    "to avoid accidental conflicts with other finalizer writers"
                )

    def _validate(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[FieldError]:
        resource = self._resource
        if obj["kind"] != resource.kind:
            yield Invalid("kind", obj["kind"], f"must be {resource.kind}")
            return
        yield from resource.type.validate(obj, old, status=context.subresource == "status", warnings=context.warnings)
        for key in ("specReplicasPath", "statusReplicasPath"):
            if key in resource.scale_paths:
                yield from _validate_replicas(obj, resource.scale_paths[key])
        path = resource.scale_paths.get("labelSelectorPath", "")
        if not isinstance(selector := dig(obj, path), str | None):
            yield Invalid(path, "", f"{path} accessor error: {_mistyped(selector)}, expected string")


def _mistyped(value: object) -> str:
    return f"{go_format(value)} is of the type {go_dynamic_type(value)}"


def _validate_replicas(obj: Json, path: str) -> Iterator[FieldError]:
    replicas = dig(obj, path)
    if replicas is None:
        return
    if type(replicas) is not int:
        yield Invalid(path, 0, f"{path} accessor error: {_mistyped(replicas)}, expected int64")
    elif replicas < 0:
        yield Invalid(path, replicas, "should be a non-negative integer")
    elif replicas > _MOST_REPLICAS:
        yield Invalid(path, replicas, f"should be less than or equal to {_MOST_REPLICAS}")
