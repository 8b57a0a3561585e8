"""A resource in one version: what the pipeline needs to know about it. It never changes, so servers share it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from kvtest.api.errors import BadRequest, NotSupported
from kvtest.api.frozen import Json
from kvtest.api.wire import Request
from kvtest.fakes.apiserver import kinds, statuses
from kvtest.fakes.apiserver.kinds.parts.rules import Rules
from kvtest.fakes.apiserver.registry.conversion import CONVERSIONS
from kvtest.fakes.apiserver.storage.query import METADATA_FIELDS, NAMESPACE, Reader
from kvtest.schema import BuiltinType, Catalog, CustomType, names


class Resource:
    """A built-in resource. Objects come in three shapes, which for most resources are one and the same:

    *served*, as clients and webhooks see them; *internal*, as `rules` see them; and *stored*.
    """

    definition = ""
    """The name of the CRD behind it, if any."""
    calls_webhook = False
    """Whether `served` and `stored` may wait for a conversion webhook."""

    def __init__(self, catalog: Catalog, api_version: str, entries: Sequence[Json]) -> None:
        """`entries` are from discovery: the resource's own, and then those of its subresources."""
        self.catalog = catalog
        self.api_version = api_version
        self.entries = entries
        self.group, _, self.version = api_version.rpartition("/")
        self.plural: str = entries[0]["name"]
        self.kind: str = entries[0]["kind"]
        self.list_kind = f"{self.kind}List"
        self.namespaced: bool = entries[0]["namespaced"]
        self.verbs: Mapping[str, Sequence[str]] = {entry["name"].partition("/")[2]: entry["verbs"] for entry in entries}
        """By subresource, and under "" for the resource itself."""
        self.warning = _deprecation(catalog.minor, api_version, self.kind)
        """Sent with every reply."""
        self._conversion = CONVERSIONS.get((api_version, self.plural))
        self.stored_version = self._conversion.stored_version if self._conversion else api_version
        self.table = (self.stored_version.rpartition("/")[0], self.plural)

    @cached_property
    def type(self) -> BuiltinType | CustomType:
        return self.catalog.type(self.api_version, self.kind)

    @cached_property
    def rules(self) -> Rules:
        return kinds.rules_for(*self.table)

    @cached_property
    def empty(self) -> Json:
        """What a create is compared with, to see which fields it sets."""
        return self.type.decode({"apiVersion": self.api_version, "kind": self.kind, "metadata": {}}).object

    @property
    def is_out_of_reach(self) -> bool:
        """Whether this version needs a conversion webhook that is never called."""
        return False

    def check_route(self, request: Request) -> None:
        """Refuse a scope, subresource, verb or name that makes no sense here."""
        verb, verbs = request.verb, self.verbs.get(request.subresource)
        if verbs is None or (request.namespace and not self.namespaced):
            raise statuses.no_such_path()
        if self.namespaced and not request.namespace and verb not in ("list", "watch"):
            raise statuses.no_such_path() if request.name else statuses.method_not_allowed()
        if request.subresource == "proxy":
            raise NotSupported(f"kvtest does not model {self.plural}/{request.subresource}: nothing really runs")
        is_misdirected = (verb == "create" and request.name) or (verb in ("update", "patch") and not request.name)
        if verb not in verbs or (is_misdirected and not request.subresource):
            raise statuses.method_not_allowed()
        self._check_name(request)

    def _check_name(self, request: Request) -> None:
        if not request.name:
            if request.verb in ("get", "update", "patch", "delete"):
                raise BadRequest("name must be provided")
        elif complaints := names.path_segment(request.name):
            raise BadRequest(f'Name parameter invalid: "{request.name}": {";".join(complaints)}')

    def served(self, stored: Json) -> Json:
        if not self._conversion:
            return stored
        return self.type.decode(self._conversion.from_stored(stored) | {"apiVersion": self.api_version}).object

    def internal(self, served: Json) -> Json:
        if not self._conversion:
            return served
        converted = self._conversion.to_stored(served) | {"apiVersion": self.stored_version}
        return self.catalog.type(self.stored_version, self.kind).decode(converted).object

    def stored(self, internal: Json) -> Json:
        return self.rules.read_back(internal)

    def field_reader(self, field: str) -> Reader:
        """For a field selector."""
        if field in METADATA_FIELDS and (field != NAMESPACE or self.namespaced or not self.rules.selectable):
            return METADATA_FIELDS[field]
        renames = self._conversion and self._conversion.selectable
        selectable = self.rules.selectable if self.catalog.minor >= self.rules.selectable_since else {}
        if reader := selectable.get(renames.get(field, "") if renames else field):
            return reader
        if self.kind == "Job":
            raise BadRequest(f'field label "{field}" not supported for Job')
        if selectable:
            raise BadRequest(f"field label not supported: {field}")
        raise BadRequest(f'"{field}" is not a known field selector: only "metadata.name", "metadata.namespace"')

    def unownable(self, subresource: str) -> tuple[str, ...]:
        """What a write through `subresource` cannot change, and so does not come to own."""
        if subresource == "status":
            return ("spec", *_KEPT_BY_STATUS.get(self.table, ()))
        return ("status",) if "status" in self.verbs and subresource != "approval" else ()


def _deprecation(minor: int, api_version: str, kind: str) -> str:
    match api_version, kind:
        case "v1", "ComponentStatus":
            return "v1 ComponentStatus is deprecated in v1.19+"
        case "v1", "Endpoints" if minor >= 33:
            return "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice"
        case "flowcontrol.apiserver.k8s.io/v1beta3", _:
            return f"{api_version} {kind} is deprecated in v1.29+, unavailable in v1.32+"
    return ""


_KEPT_BY_STATUS = {
    ("", "pods"): ("metadata.deletionTimestamp", "metadata.ownerReferences"),
    ("apps", "deployments"): ("metadata.labels",),
    ("apiextensions.k8s.io", "customresourcedefinitions"): ("metadata",),
    ("admissionregistration.k8s.io", "validatingadmissionpolicies"): ("metadata",),
}
