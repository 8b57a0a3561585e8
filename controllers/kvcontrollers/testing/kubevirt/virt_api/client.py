"""Calls the subresources as virtctl does, so it works alike on the simulated virt-api and on a real one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from kvcontrollers.testing.kubevirt.virt_api.group import GROUP, VMIS, VMS
from kvtest import Cluster
from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json, thaw
from kvtest.api.kubevirt import Migration, VirtualMachine, Vmi
from kvtest.api.wire import Request, Verb


@dataclass(frozen=True)
class Subresources:
    cluster: Cluster

    def put_vm(self, vm: VirtualMachine | Vmi, subresource: str, **options: object) -> None:
        self._call("update", VMS, vm, subresource, {name: each for name, each in options.items() if each is not None})

    def put_vmi(self, vmi: VirtualMachine | Vmi, subresource: str, **options: object) -> None:
        self._call("update", VMIS, vmi, subresource, options)

    def migrate(self, vm: VirtualMachine | Vmi, node_selector: Mapping[str, str] | None) -> Migration:
        """The reply is empty, so the migration is told by being new."""
        earlier = {migration.uid for migration in self._migrations_of(vm)}
        self.put_vm(vm, "migrate", addedNodeSelector=node_selector and dict(node_selector))
        return next(migration for migration in self._migrations_of(vm) if migration.uid not in earlier).copy()

    def cancel_evacuation(self, guest: VirtualMachine | Vmi) -> None:
        vmi = self.cluster.client.find(Vmi, f"{self._namespace_of(guest)}/{guest.name}") or Vmi()
        put = self.put_vm if isinstance(guest, VirtualMachine) else self.put_vmi
        put(guest, "evacuate/cancel", evacuationNodeName=vmi.status.evacuation_node_name)

    def guest_os_info(self, guest: VirtualMachine | Vmi) -> Json:
        return self._call("get", VMIS, guest, "guestosinfo", None)

    def version(self) -> str:
        client = self.cluster.client
        return str(client.send(Request(client.caller, "list", f"{GROUP}/v1", "version")).body["gitVersion"])

    def _call(
        self, verb: Verb, resource: str, guest: VirtualMachine | Vmi, subresource: str, body: Json | None
    ) -> Json:
        client, namespace = self.cluster.client, self._namespace_of(guest)
        request = Request(client.caller, verb, f"{GROUP}/v1", resource, namespace, guest.name, subresource, body)
        reply: Json = thaw(client.send(request).body)
        return reply

    def _migrations_of(self, guest: VirtualMachine | Vmi) -> list[Migration]:
        found = self.cluster.client.list(Migration, self._namespace_of(guest))
        return [migration for migration in found if migration.spec.vmi_name == guest.name]

    def _namespace_of(self, guest: VirtualMachine | Vmi) -> str:
        if not isinstance(guest, VirtualMachine | Vmi) or not guest.name:
            raise UsageError(f"expected a VirtualMachine or a VMI, as create or get returns it, not {guest!r:.80}")
        return guest.namespace or self.cluster.namespace
