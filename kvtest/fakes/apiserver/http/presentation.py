"""Replies and watch events in the form that the client accepts."""

from __future__ import annotations

from collections.abc import Callable

from kvtest.api.errors import ApiError
from kvtest.api.frozen import Json
from kvtest.api.wire import Request
from kvtest.fakes.apiserver.http import tables
from kvtest.fakes.apiserver.http.negotiation import Form
from kvtest.fakes.apiserver.registry.resources import Resource
from kvtest.fakes.apiserver.server import ApiServer

CONVERSIONS = frozenset(
    (kind, "meta.k8s.io", version)
    for kind in ("Table", "PartialObjectMetadata", "PartialObjectMetadataList")
    for version in ("v1", "v1beta1")
)


def converted(server: ApiServer, resource: Resource, request: Request, form: Form, body: Json) -> Json:
    is_list = request.verb in ("list", "deletecollection")
    is_tabular = is_list or ("list" in resource.verbs[""] and body["kind"] in (resource.kind, "Scale"))
    if body["kind"] == "Status" or (form.kind == "Table" and not is_tabular):
        return body
    if form.kind == "Table":
        objects = body["items"] if is_list else [body]
        metadata = body["metadata"] if is_list else {"resourceVersion": body["metadata"].get("resourceVersion")}
        return tables.table(
            resource, objects, metadata, form.version, request.params.get("includeObject", ""), server.now
        )
    if form.kind and is_list != form.kind.endswith("List"):
        why = f"you requested {form.kind}, but the requested object is {'a list' if is_list else 'not a list'}"
        raise ApiError(why, code=406, reason="NotAcceptable")
    if form.kind:
        return tables.metadata_list(body, form.version) if is_list else tables.metadata_only(body, form.version)
    if is_list and not resource.definition:
        items = [
            {key: value for key, value in obj.items() if key not in ("kind", "apiVersion")} for obj in body["items"]
        ]
        return {**body, "items": items}
    return body


def event_converter(server: ApiServer, resource: Resource, request: Request, form: Form) -> Callable[[Json], Json]:
    if form.kind != "Table":
        return (lambda obj: tables.metadata_only(obj, form.version)) if form.kind else lambda obj: obj
    has_sent_columns = False

    def as_table(obj: Json) -> Json:
        nonlocal has_sent_columns
        objects = [obj] if "name" in obj["metadata"] else []  # a bookmark has no name, and makes no row
        metadata = {"resourceVersion": obj["metadata"]["resourceVersion"]}
        table = tables.table(resource, objects, metadata, form.version, include, server.now)
        if has_sent_columns:
            table["columnDefinitions"] = None
        has_sent_columns = True
        return table

    include = request.params.get("includeObject", "")
    tables.table(resource, [], {}, form.version, include, server.now)  # refuses bad options before the stream starts
    return as_table
