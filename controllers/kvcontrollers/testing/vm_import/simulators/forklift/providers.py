"""Tests each Provider's connection, and loads its inventory."""

from __future__ import annotations

import base64

from kvcontrollers.api.forklift import Finding, Provider
from kvcontrollers.api.vsphere import VCenter
from kvcontrollers.testing.vm_import.simulators.forklift.findings import critical, finding, publish, ready, set_findings
from kvcontrollers.testing.vm_import.simulators.vsphere import Vsphere, outage_ends
from kvtest.api.core import Secret
from kvtest.runtime import Context, Controller


def _secret_key(provider: Provider) -> list[str]:
    return [provider.spec.secret.key]


class Providers(Controller):
    def __init__(self, context: Context, vsphere: Vsphere) -> None:
        super().__init__(context)
        self._vsphere = vsphere
        self._providers = self.watch(Provider)
        self._secrets = self.watch(Secret)
        by_secret = self._providers.index(_secret_key)
        self._providers.on_change(self.enqueue)
        self._secrets.on_change(lambda secret: self._wake(by_secret[secret.key]))
        self.watch(VCenter).on_change(lambda _: self._wake(self._providers.list()))

    def _wake(self, providers: list[Provider]) -> None:
        for provider in providers:
            self.enqueue(provider)

    def sync(self, key: str) -> None:
        provider = self._providers.get(key)
        if provider is None:
            return
        status = provider.status.copy()
        status.phase, findings = self._assess(provider)
        set_findings(status, findings, self.clock.now())
        publish(self.client, provider, status)

    def _assess(self, provider: Provider) -> tuple[str, list[Finding]]:
        if provider.spec.type != "openshift" or provider.spec.url:
            secret = self._secrets.get(provider.spec.secret.key)
            if secret is None:
                return "ValidationFailed", [critical("SecretNotValid", "NotFound", "The `secret` is not valid.")]
            if missing := _missing_keys(secret):
                return "ValidationFailed", [critical("SecretNotValid", "DataErr", "The `secret` lacks keys.", missing)]
            if failure := self._test_connection(provider, secret):
                return "ConnectionFailed", [failure]
        connected = [
            finding("Required", "ConnectionTestSucceeded", "Tested", "Connection test succeeded."),
            finding("Advisory", "Validated", "Completed", "Validation has been completed."),
        ]
        if provider.status.phase not in ("Staging", "Ready"):
            return "Staging", [*connected, finding("Advisory", "LoadInventory", "Started", "Loading the inventory.")]
        loaded = finding("Required", "InventoryCreated", "Completed", "The inventory has been loaded.")
        return "Ready", [*connected, loaded, ready("provider")]

    def _test_connection(self, provider: Provider, secret: Secret) -> Finding | None:
        vcenter = self._vsphere.at(provider.spec.url, provider.namespace)
        if vcenter is None:
            return critical("ConnectionTestFailed", "Tested", f"No VCenter is declared at {provider.spec.url}.")
        if outage_ends(vcenter) > self.clock.now():
            self.queue.add_at(provider.key, outage_ends(vcenter))
            return critical("ConnectionTestFailed", "Tested", f"{provider.spec.url} does not answer.")
        account = [base64.b64decode(secret.data[key]) for key in ("user", "password")]
        if account != [vcenter.spec.username.encode(), vcenter.spec.password.encode()]:
            return critical("ConnectionAuthFailed", "Tested", "The user name or password is incorrect.")
        return None


def _missing_keys(secret: Secret) -> list[str]:
    missing = [key for key in ("user", "password") if key not in secret.data]
    tls = ["cacert", "insecureSkipVerify"]
    return missing if any(key in secret.data for key in tls) else missing + tls
