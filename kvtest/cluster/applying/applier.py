"""Applying manifests as `kubectl apply` does.

- Everything is read before anything is written. Then CRDs go first, namespaces next, and the rest in the order given.
- A field that the server does not know is refused.
- A field that the last apply set and this one does not is removed. Those that others set are left alone.
- The last apply is remembered here and not in an annotation, which would be too small for large CRDs.
"""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeGuard

from kvtest.api.core import CustomResourceDefinition
from kvtest.api.errors import ApiError, BadRequest, NoSuchKind, NotFound, NotSupported, UsageError
from kvtest.api.frozen import EMPTY, Json, freeze
from kvtest.api.manifests import Manifest, ManifestError, files_in, read_file, read_text
from kvtest.api.manifests.documents import objects_in
from kvtest.api.objects import Kind, Object, Status
from kvtest.api.views import View
from kvtest.api.wire import PatchType, Request, Response
from kvtest.clients.models import as_json, as_object, is_model
from kvtest.cluster.applying.three_way import apply_patch
from kvtest.cluster.backend import Backend
from kvtest.cluster.replies.refusals import located, subject
from kvtest.runtime.client import Client
from kvtest.schema import Catalog, Schema, catalog, custom_type
from kvtest.schema.builtin.catalogs import NEWEST_BUNDLED

CRD = "CustomResourceDefinition"

_SERVER_FIELDS = frozenset(
    {"uid", "resourceVersion", "generation", "managedFields", "selfLink"}
    | {"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"}
)
_STRICT = {"fieldValidation": "Strict"}
_ESTABLISHING_SECONDS = 30


class Applier:
    def __init__(self, backend: Backend, client: Client) -> None:
        self._backend = backend
        self._client = client
        self._last: dict[str, Json] = {}
        """By UID."""

    def apply(self, source: object) -> list[Object]:
        """Returns the objects as stored, in the order given."""
        __tracebackhide__ = True
        manifests = list(self._gather(source))
        if not manifests and isinstance(source, str | os.PathLike):
            raise ManifestError(f"{'<text>' if _is_text(source) else source}: there are no objects to apply")
        crds = {i: self._apply_one(each) for i, each in enumerate(manifests) if each.object["kind"] == CRD}
        for crd in crds.values():
            self._await_established(crd)
        rest = sorted(
            set(range(len(manifests))) - set(crds), key=lambda i: (manifests[i].object["kind"] != "Namespace", i)
        )
        applied = crds | {index: self._apply_one(manifests[index]) for index in rest}
        return [applied[index] for index in range(len(manifests))]

    def _gather(self, source: object) -> Iterator[Manifest]:
        if isinstance(source, Manifest):
            yield source
        elif isinstance(source, str) and _is_text(source):
            yield from read_text(source)
        elif isinstance(source, str | os.PathLike):
            for file in files_in(Path(source)):
                yield from read_file(file)
        elif isinstance(source, io.TextIOBase):
            yield from self._gather(source.read() + "\n")
        elif isinstance(source, dict):
            yield from objects_in(Manifest(as_json(source)))
        elif _is_collection(source):
            for part in source:
                yield from self._gather(part) if part is not None else ()
        else:
            yield from objects_in(Manifest(as_object(source, self._client).raw))

    def _apply_one(self, manifest: Manifest) -> Object:
        __tracebackhide__ = True
        try:
            view = self._view(manifest.object)
            with self._backend.replies.about_manifest(subject(manifest)):
                response = self._write(view.KIND, self._body(manifest, view.KIND))
        except ApiError as error:
            raise located(error, manifest, self.schema_of) from None
        except NotSupported as error:
            raise NotSupported(f"{subject(manifest)}: {error}") from None
        return view(response.body)

    def _view(self, obj: Json) -> type[Object]:
        view = self._client.resolve(obj["kind"], obj["apiVersion"])
        if view.KIND.name != obj["kind"]:
            raise NoSuchKind(f"the server has no kind {obj['kind']!r}. Did you mean {view.KIND.name!r}?")
        return view

    def _await_established(self, crd: Object) -> None:
        view = type(crd)

        def established() -> bool:
            return _is_established(self._backend.admin.get(view, crd.name))

        if not _is_established(crd) and not self._backend.waiter.wait_until(established, _ESTABLISHING_SECONDS):
            conditions = Status(self._backend.admin.get(view, crd.name).raw["status"]).conditions
            why = "; ".join(condition.message for condition in conditions if condition.status != "True")
            raise ApiError(f"{crd} was stored, but is not served: {why}", code=409, reason="Conflict")

    def _body(self, manifest: Manifest, kind: Kind) -> Json:
        given = manifest.object.get("metadata") or EMPTY
        metadata = {name: value for name, value in given.items() if name not in _SERVER_FIELDS}
        namespace = metadata.pop("namespace", None) or self._backend.namespace
        return {**manifest.object, "metadata": metadata | ({"namespace": namespace} if kind.namespaced else {})}

    def _write(self, kind: Kind, body: Json) -> Response:
        name = body["metadata"].get("name")
        address = (kind.api_version, kind.resource, body["metadata"].get("namespace", ""))
        uid = self._uid(Request(self._backend.admin.caller, "get", *address, name)) if name else None
        if uid is None:
            request = Request(self._client.caller, "create", *address, body=body, params=_STRICT)
        else:
            schema = self._built_in_schema(body)
            patch = apply_patch(self._last.get(uid, EMPTY), body, schema)
            style: PatchType = "strategic" if schema else "merge"
            request = Request(self._client.caller, "patch", *address, name, "", patch, style, _STRICT)
        response = self._client.send(request)
        self._last[response.body["metadata"].get("uid", "")] = freeze(body)
        return response._replace(body=freeze(response.body))

    def _uid(self, get: Request) -> str | None:
        try:
            return str(self._backend.admin.send(get).body["metadata"]["uid"])
        except (NotFound, BadRequest):  # creating it will tell better what is wrong with a name
            return None

    def _built_in_schema(self, obj: Json) -> Schema | None:
        with suppress(KeyError):
            return self._catalog().type(obj["apiVersion"], obj["kind"]).schema
        return None

    def _catalog(self) -> Catalog:
        try:
            return catalog(self._backend.k8s)
        except UsageError:  # a real cluster may be newer than the fake, and merge keys never change
            return catalog(NEWEST_BUNDLED)

    def exact_schema_of(self, obj: Json) -> Schema | None:
        """Unlike `schema_of`, takes no other version's word for a built-in kind, which may have gained fields."""
        is_borrowed = self._catalog().k8s != self._backend.k8s
        return None if is_borrowed and self._built_in_schema(obj) else self.schema_of(obj)

    def schema_of(self, obj: Json) -> Schema | None:
        if built_in := self._built_in_schema(obj):
            return built_in
        group, _, served = obj["apiVersion"].rpartition("/")
        kind = self._client.resolve(obj["kind"], obj["apiVersion"]).KIND
        crd = self._backend.admin.find(CustomResourceDefinition, f"{kind.resource}.{group}")
        for version in crd.raw["spec"]["versions"] if crd else ():
            if version["name"] == served:
                if server := self._backend.fake_server:  # it has compiled the schema already
                    return server.registry.find(kind.api_version, kind.resource).type.schema
                return custom_type(self._catalog(), version["schema"]["openAPIV3Schema"]).schema
        return None


def _is_text(source: object) -> bool:
    """Text has several lines, or is empty, or starts as JSON or a mapping does. Any other string is a path."""
    return isinstance(source, str) and bool(re.search(r"\n|\A\s*(\Z|{|\w+: )", source))


def _is_collection(source: object) -> TypeGuard[Iterable[object]]:
    is_one_object = isinstance(source, View | Mapping | bytes) or is_model(type(source))
    return isinstance(source, Iterable) and not is_one_object


def _is_established(crd: Object) -> bool:
    return Status(crd.raw.get("status") or EMPTY).is_true("Established")
