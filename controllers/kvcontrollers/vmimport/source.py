"""Turns a VMImportSource into a Secret and two Forklift Providers, and reports whether Forklift could connect."""

from __future__ import annotations

import base64

from kvcontrollers.api.forklift import Provider, ProviderSpec
from kvcontrollers.vmimport import names
from kvcontrollers.vmimport.errors import Blocked, describe
from kvcontrollers.vmimport.kinds import Credentials, VMImportSource
from kvcontrollers.vmimport.settings import Settings
from kvtest.api.core import Secret
from kvtest.api.frozen import Json
from kvtest.api.objects import Metadata
from kvtest.runtime import AlreadyExists, Context, Controller, Invalid, NoSuchKind, Retry

_SECRET_KEYS = ("user", "password", "cacert", "insecureSkipVerify")


class SourceController(Controller):
    def __init__(self, context: Context, settings: Settings) -> None:
        super().__init__(context)
        self._settings = settings
        self._sources = self.watch(VMImportSource)
        self._sources.on_change(self.enqueue)

    def sync(self, key: str) -> None:
        source = self._sources.get(key)
        if source is None or source.deleting:
            return
        try:
            provider = self._connect(source)
        except Blocked as blocked:
            self._report(source, False, blocked.reason, blocked.message)
            self.queue.add_after(key, self._settings.pending_poll)
        except Invalid as error:  # such as a name that is too long for its Secret's
            self._report(source, False, "ConnectionFailed", error.message)
            raise
        else:
            self._report(source, True, "Connected", "Forklift has loaded the source's inventory")
            outdated = 0 < provider.status.observed_generation < provider.metadata.generation
            self.queue.add_after(key, self._settings.pending_poll if outdated else self._settings.ready_poll)

    def _connect(self, source: VMImportSource) -> Provider:
        if not self._settings.vddk_image:
            raise Blocked("VDDKNotConfigured", "no VDDK image is configured, so no disk could be read")
        self._ensure_secret(source)
        spec = {
            "type": source.spec.type,
            "url": source.spec.url,
            "secret": {"name": names.credentials(source.name), "namespace": source.namespace},
            "settings": {"vddkInitImage": self._settings.vddk_image},
        }
        this_cluster = {"type": "openshift", "url": "", "secret": {}}
        try:
            provider = self._ensure_provider(source, names.source_provider(source.name), spec)
            self._ensure_provider(source, names.destination_provider(source.name), this_cluster)
        except NoSuchKind:
            raise Blocked("ForkliftNotInstalled", "Forklift is not installed") from None
        if not provider.status.is_true("Ready"):
            complaints = describe(provider.status.found("Critical", "Error"))
            raise Blocked("ConnectionFailed", complaints or "waiting for Forklift to connect")
        return provider

    def _ensure_secret(self, source: VMImportSource) -> None:
        metadata = _child_metadata(source, names.credentials(source.name))
        wanted = Secret(metadata=metadata, type="Opaque", data=_secret_data(source.spec.credentials))
        wanted.annotations["createdForProviderType"] = "vsphere"
        secret = self.client.find(Secret, wanted.key)
        if secret is None:
            try:
                self.client.create(wanted)
            except AlreadyExists:
                raise Blocked("CredentialsMissing", f"{wanted} was created by somebody else") from None
        elif not names.MANAGED.items() <= secret.labels.items():
            raise Blocked("CredentialsMissing", f"{wanted} exists, but does not belong to this source")
        else:
            updated = secret.copy()
            updated.data = _with_credentials(secret.data, wanted.data)
            if secret.controller.uid != source.uid:
                # One that a deleted source of this name left behind would otherwise be collected from under us.
                updated.metadata.owner_references = [source.as_owner()]
            if updated != secret:
                self._require_current(source)
                self.client.update(updated)

    def _ensure_provider(self, source: VMImportSource, name: str, spec: Json) -> Provider:
        wanted = Provider(metadata=_child_metadata(source, name), spec=spec)
        provider = self.client.find(Provider, wanted.key)
        if provider is None:
            return self.client.create(wanted)
        if provider.controller.uid != source.uid:
            raise Blocked("ConnectionFailed", f"{provider} exists, but does not belong to this source")
        spec = _overlaid(provider.spec.raw, spec)
        if provider.spec == spec:
            return provider
        self._require_current(source)
        provider = provider.copy()
        provider.spec = ProviderSpec(spec)
        return self.client.update(provider)

    def _require_current(self, source: VMImportSource) -> None:
        """A cache from the past would bring back an old password or address, in the middle of a transfer."""
        live = self.client.find(VMImportSource, source.key)
        if live is None or (live.uid, live.spec) != (source.uid, source.spec):
            raise Retry("the cache is behind the server")

    def _report(self, source: VMImportSource, ready: bool, reason: str, message: str) -> None:
        updated = source.copy()
        updated.status.report("Ready", ready, reason, message, self.clock.now())
        updated.status.observed_generation = source.metadata.generation
        if updated.status != source.status:
            self.client.update_status(updated)


def _child_metadata(source: VMImportSource, name: str) -> Metadata:
    return Metadata(name=name, namespace=source.namespace, labels=names.MANAGED, owner_references=[source.as_owner()])


def _overlaid(stored: Json, ours: Json) -> Json:
    """What others have added stays, such as `settings.sdkEndpoint`. An empty field that Go dropped is not put back."""
    result = dict(stored)
    for key, value in ours.items():
        wanted = _overlaid(stored.get(key, {}), value) if isinstance(value, dict) else value
        if wanted or key in stored:
            result[key] = wanted
    return result


def _with_credentials(stored: dict[str, str], ours: dict[str, str]) -> dict[str, str]:
    """Other people's keys stay, and so does the default that Forklift's webhook can add."""
    default = ("insecureSkipVerify", _encoded("false"))
    return {key: value for key, value in stored.items() if key not in _SECRET_KEYS or (key, value) == default} | ours


def _secret_data(credentials: Credentials) -> dict[str, str]:
    insecure = "true" if credentials.insecure_skip_verify else ""
    values = (credentials.username, credentials.password, credentials.ca_cert, insecure)
    return {key: _encoded(value) for key, value in zip(_SECRET_KEYS, values, strict=True) if value}


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
