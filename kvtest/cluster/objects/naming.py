"""A test names a kind or an object in many ways: by a string, a view, a dict or a model. Each becomes a view here."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from kvtest.api.errors import NoSuchKind, NotFound, UsageError, did_you_mean
from kvtest.api.objects import Object
from kvtest.bundles.base import bundle_serving
from kvtest.clients.models import as_object, view_for_model
from kvtest.runtime.client import Client
from kvtest.schema.checked_views import for_reading


class Naming:
    def __init__(self, client: Client, namespace: str, started: Collection[str]) -> None:
        """`started` is a live view of the running bundles' names."""
        self._client = client
        self._namespace = namespace
        self._started = started

    def resolve(self, kind: object) -> type[Object]:
        if isinstance(kind, str):
            try:
                return self._client.resolve(kind)
            except NoSuchKind as error:
                raise self.not_served(kind, otherwise=error) from None
        if isinstance(kind, type) and issubclass(kind, Object):
            return kind
        if isinstance(kind, type) and (view := view_for_model(kind, self._client)):
            return view
        raise UsageError(f"expected a kind as its name, a view class or an official model class, not {kind!r:.80}")

    def not_served(self, kind: str, api_version: str = "", *, otherwise: NoSuchKind | None = None) -> NoSuchKind:
        problem = f"the server has no kind {kind!r}" + (f" in {api_version}" if api_version else "")
        if bundle := bundle_serving(kind, api_version, besides=self._started):
            return NoSuchKind(f"{problem}. Call cluster.start({bundle!r}) first, or apply its CRD.")
        return otherwise or NoSuchKind(f"{problem}. Is its CRD installed?")

    def view_class(self, obj: Object) -> type[Object]:
        return type(obj) if hasattr(type(obj), "KIND") else self._client.resolve(obj.kind, obj.api_version)

    def placed(self, given: object, namespace: str = "") -> Object:
        """To be read and sent, not edited: it may be the caller's own."""
        if isinstance(given, Object) and (given := for_reading(given)).namespace:
            return given
        obj = as_object(given, self._client)
        if not obj.namespace and self._client.kind_of(obj).namespaced:
            obj.metadata.namespace = namespace or self._namespace
        return obj

    def target(self, given: object, name: str, namespace: str) -> Object:
        """An object that stands for the one meant, whether that was given itself or by kind and name."""
        if isinstance(given, (str, type)):
            prefix, _, name = name.rpartition("/")
            given, namespace = self.resolve(given)(metadata={"name": name}), prefix or namespace
        target = self.placed(given, namespace)
        if not target.name:
            raise UsageError(f"which {target.kind}? Give its name, or pass the object that create returned")
        return target


@contextmanager
def naming_subresources(client: Client, obj: Object, subresource: str) -> Iterator[None]:
    """A server answers for a subresource that it lacks with a bare 404. That gains the real reason here."""
    try:
        yield
    except (NotFound, NoSuchKind) as error:
        if not subresource:
            raise
        kind = client.kind_of(obj)
        names = [entry["name"].partition("/") for entry in client.transport.resources(kind.api_version)["resources"]]
        served = [part for resource, _, part in names if resource == kind.resource]
        if not served or subresource in served:
            raise
        known = sorted(filter(None, served))
        hint = did_you_mean(subresource, known) or f" It has: {', '.join(known) or 'none'}."
        message = f"{error.message}: {kind.name} has no subresource {subresource!r}.{hint}"
        raise type(error)(message, code=error.code, reason=error.reason, details=error.details) from None
