"""How a VirtualMachine names an instancetype or a preference, and the ControllerRevision that freezes it."""

from __future__ import annotations

from dataclasses import dataclass

from kvcontrollers.api import instancetype as api
from kvcontrollers.disks import Find
from kvtest.api.frozen import Json, thaw
from kvtest.api.kubevirt import VirtualMachine
from kvtest.api.objects import Object, join_key
from kvtest.api.views import Untyped
from kvtest.api.workloads import ControllerRevision

_FROZEN_METADATA = ("name", "namespace", "uid", "generation", "resourceVersion", "creationTimestamp")


class Unresolved(Exception):
    """What a VM names cannot be used. The message is KubeVirt's."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class Reference:
    field: str
    """Its name in a VM's spec."""
    namespaced: type[Object]
    cluster_wide: type[Object]

    def matcher(self, vm: VirtualMachine) -> Untyped:
        return Untyped(vm.spec.raw.get(self.field) or {})

    def kind(self, vm: VirtualMachine) -> type[Object]:
        named = self.matcher(vm).kind or self.cluster_wide.KIND.name
        for view in (self.namespaced, self.cluster_wide):
            if named.lower() in (view.KIND.name.lower(), view.KIND.resource):
                return view
        raise self._unresolved(f"got unexpected kind in {self.field.capitalize()}Matcher: {named}")

    def revision_name(self, vm: VirtualMachine) -> str:
        """Empty until one has been stored for what the VM names now."""
        matcher, stored = self.matcher(vm), Untyped(vm.status.raw.get(f"{self.field}Ref") or {})
        is_same = stored.name == matcher.name and (not matcher.kind or matcher.kind == stored.kind)
        return str(matcher.revision_name or (is_same and stored.controller_revision_ref.name) or "")

    def resolve(self, vm: VirtualMachine, find: Find) -> Object | None:
        """The object as the VM's revision has it, or else as it is now. `None` if the VM names none."""
        if not (matcher := self.matcher(vm)):
            return None
        if revision := self.revision_name(vm):
            return self.kind(vm)(self._get(ControllerRevision, vm, revision, find)["data"])
        return self._get(self.kind(vm), vm, matcher.name or "", find)

    def status(self, vm: VirtualMachine, revision_name: str) -> Json:
        """What the VM's status says once that revision is in use."""
        named = {field: value for field, value in self.matcher(vm).raw.items() if field != "revisionName"}
        return named | {"controllerRevisionRef": {"name": revision_name}}

    def annotations(self, vm: VirtualMachine) -> dict[str, str]:
        """Those by which a VMI tells where its settings came from. A VM that gives no name gets an empty one."""
        if not (matcher := self.matcher(vm)):
            return {}
        name = matcher.name or ""
        return {f"kubevirt.io/{'cluster-' if self.kind(vm) is self.cluster_wide else ''}{self.field}-name": name}

    def _get(self, view: type[Object], vm: VirtualMachine, name: str, find: Find) -> Object:
        # KubeVirt's client refuses these two names without asking the server.
        if not name:
            raise self._unresolved("resource name may not be empty")
        if "/" in name:
            raise self._unresolved(f"invalid resource name \"{name}\": [may not contain '/']")
        kind = view.KIND
        found = find(view, join_key(vm.namespace if kind.namespaced else "", name))
        if found is None:
            raise self._unresolved(f'{kind.resource}.{kind.api_version.partition("/")[0]} "{name}" not found')
        return found

    def _unresolved(self, message: str) -> Unresolved:
        return Unresolved(f"FailedFind{self.field.capitalize()}", message)


INSTANCETYPE = Reference("instancetype", api.VirtualMachineInstancetype, api.VirtualMachineClusterInstancetype)
PREFERENCE = Reference("preference", api.VirtualMachinePreference, api.VirtualMachineClusterPreference)


def named_in(vm: VirtualMachine) -> str:
    """Such as `the instancetype large and the preference windows`."""
    matchers = {reference.field: reference.matcher(vm) for reference in (INSTANCETYPE, PREFERENCE)}
    return " and ".join(f"the {field} {each.name or ''}".strip() for field, each in matchers.items() if each)


def revision_of(source: Object, vm: VirtualMachine) -> ControllerRevision:
    generation = str(source.metadata.generation)
    facts = {"generation": generation, "kind": source.kind, "name": source.name, "uid": source.uid}
    revision = ControllerRevision(metadata={"namespace": vm.namespace, "ownerReferences": [vm.as_owner()]})
    revision.metadata.name = "-".join((vm.name, source.name, api.VERSION, source.uid, generation))
    revision.metadata.labels = {
        f"{api.GROUP}/object-{fact}": value for fact, value in (facts | {"version": api.VERSION}).items()
    }
    metadata = {name: value for name, value in source.metadata.raw.items() if name in _FROZEN_METADATA}
    revision.raw.update(revision=0, data=thaw(source.raw) | {"metadata": metadata})
    return revision
