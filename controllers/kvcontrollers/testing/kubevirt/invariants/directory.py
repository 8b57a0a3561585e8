"""Finds all that belongs to one guest, at the cost of that guest's objects and not of the cluster's."""

from __future__ import annotations

from collections import defaultdict

from kvcontrollers.testing.kubevirt.invariants.terms import UNDER_WAY, Guest
from kvtest import World
from kvtest.api.core import Pod, PodDisruptionBudget
from kvtest.api.kubevirt import Annotation, KubeVirt, Migration, VirtualMachine, Vmi
from kvtest.api.objects import AnyObject, Object, join_key, split_key

_PARTS: tuple[type[Object], ...] = (Pod, Migration, PodDisruptionBudget)
_NOTED: tuple[type[Object], ...] = (*_PARTS, Vmi, VirtualMachine, KubeVirt)
KINDS = tuple(kind.KIND.name for kind in _NOTED)


def guest_key(obj: Object | None) -> str:
    """The `namespace/name` of the VMI that an object is about; empty if it is about none."""
    match obj:
        case Pod():
            name = obj.annotations.get(Annotation.DOMAIN, "")
        case Migration():
            name = obj.spec.vmi_name
        case PodDisruptionBudget() if obj.controller.kind == Vmi.KIND.name:
            name = obj.controller.name
        case Vmi() | VirtualMachine():
            name = obj.name
        case _:
            return ""
    return join_key(obj.namespace, name) if name and not {"/", "%"} & set(name) and name.strip(".") else ""


def installation(world: World) -> KubeVirt | None:
    """The KubeVirt object, if there is just one and it has been rolled out."""
    match world.list(KubeVirt):
        case [only] if only.status.phase == "Deployed":
            return only if only.status.observed_deployment_id == only.status.target_deployment_id else None
    return None


class Directory:
    """It keeps only names, and reads the objects from the server."""

    def __init__(self) -> None:
        self.under_way: set[str] = set()
        """The keys of the migrations that have a target."""
        self._names: defaultdict[tuple[type[Object], str], set[str]] = defaultdict(set)
        self._has_looked = False

    def note(self, world: World) -> None:
        """To be called after every write to one of `KINDS`."""
        self._look_once(world)
        old, new = world.old, world.new
        if isinstance(old, _PARTS):
            place = (type(old), guest_key(old))
            self._names[place].discard(old.name)
            if not self._names[place]:
                del self._names[place]
            if isinstance(old, Migration):
                self.under_way.discard(old.key)
        if isinstance(new, _PARTS):
            self._add(new)

    def guest(self, world: World, key: str) -> Guest:
        """As it is at rest, or as it was just before the write that is being checked."""
        self._look_once(world)
        namespace, name = split_key(key)
        old, written = world.old, world.new or world.old

        def find(kind: type[AnyObject], names: set[str]) -> list[AnyObject]:
            is_written = isinstance(written, kind) and guest_key(written) == key
            found = (world.find(kind, namespace, each) for each in sorted(names - {is_written and written.name}))
            return [each for each in (*found, old if is_written else None) if each]

        def parts(kind: type[AnyObject]) -> list[AnyObject]:
            return find(kind, self._names.get((kind, key), set()))

        return Guest(
            next(iter(find(VirtualMachine, {name})), VirtualMachine({})),
            next(iter(find(Vmi, {name})), Vmi({})),
            parts(Pod),
            parts(Migration),
            parts(PodDisruptionBudget),
        )

    def all(self, world: World) -> dict[str, Guest]:
        self._look_once(world)
        keys = {each.key for kind in (Vmi, VirtualMachine) for each in world.list(kind)}
        return {key: self.guest(world, key) for key in sorted(keys | {key for _, key in self._names})}

    def _look_once(self, world: World) -> None:
        """Some objects may be older than the bundle."""
        if not self._has_looked:
            self._has_looked = True
            for kind in _PARTS:
                for obj in world.list(kind):
                    self._add(obj)

    def _add(self, obj: Object) -> None:
        if key := guest_key(obj):
            self._names[type(obj), key].add(obj.name)
        if isinstance(obj, Migration) and obj.status.phase in UNDER_WAY:
            self.under_way.add(obj.key)
