"""A custom resource whose versions are converted by a webhook.

- An object stays in the version in which it was last written, even when the storage version changes.
- The webhook is called only for objects that are in another version than the one wanted, and never under the lock.
"""

from __future__ import annotations

from collections.abc import Mapping
from random import Random

from kvtest.api.errors import NotSupported
from kvtest.api.frozen import Json
from kvtest.api.wire import Request
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.registry.custom_resources import CustomResource
from kvtest.fakes.apiserver.storage.lock import StoreLock
from kvtest.fakes.apiserver.webhooks import conversion
from kvtest.fakes.apiserver.webhooks.client import WebhookClient
from kvtest.schema import Catalog, DecodeError


class ConvertedResource(CustomResource):
    """Unlike other resources, it belongs to one server."""

    calls_webhook = True

    def __init__(
        self,
        catalog: Catalog,
        crd: Json,
        version: Json,
        siblings: Mapping[str, CustomResource],
        client: WebhookClient,
        lock: StoreLock,
    ) -> None:
        """`siblings` will hold all the versions of its CRD."""
        super().__init__(catalog, crd, version)
        self.siblings = siblings
        self._crd = crd
        self._client = client
        self._lock = lock
        self._random = Random(self.api_version)  # its own, so that a read does not change the names generated later

    def check_route(self, request: Request) -> None:
        super().check_route(request)
        if self.api_version != self.stored_version and request.verb not in ("get", "list"):  # which may find nothing
            self._check_callable()

    @property
    def is_out_of_reach(self) -> bool:
        return self.api_version != self.stored_version and bool(self._obstacle())

    def served(self, stored: Json) -> Json:
        return stored if stored["apiVersion"] == self.api_version else self._convert(stored)

    def stored(self, internal: Json) -> Json:
        storage = self.siblings[self.stored_version]
        return super().stored(internal) if storage is self else storage.reread(storage.served(internal))

    def reread(self, obj: Json) -> Json:
        """`obj` as its own version prunes and defaults it today."""
        own = self.siblings.get(obj["apiVersion"])
        return own.type.decode({**obj, "kind": self.kind}).object if own else obj

    def _convert(self, obj: Json) -> Json:
        self._check_callable()
        if self._lock.is_mine:
            raise NotSupported(
                f"kvtest cannot call the conversion webhook of {self.definition} while a write is being stored. "
                f"In an invariant, read {obj['apiVersion']}, or pass at_rest=True"
            )
        if obj["apiVersion"] not in self.siblings:
            raise statuses.unclassified(f"request to convert CR from an invalid group/version: {obj['apiVersion']}")
        try:
            converted = conversion.convert(self._client, self._crd, obj, self.api_version, self._random)
            return self._pruning_type.decode(converted).object
        except (conversion.ConversionFailed, DecodeError) as failure:
            raise statuses.unclassified(str(failure)) from None

    def _obstacle(self) -> str:
        return self._client.obstacle(self._crd["spec"]["conversion"]["webhook"]["clientConfig"])

    def _check_callable(self) -> None:
        if obstacle := self._obstacle():
            raise NotSupported(
                f"kvtest does not call the conversion webhook of {self.definition}, "
                f"so only {self.stored_version} can be used: {obstacle}"
            )
