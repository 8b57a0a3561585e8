"""When the VMI controller may write."""

from __future__ import annotations

from kvcontrollers.api.cdi import DataVolume
from kvcontrollers.testing.kubevirt.invariants.grounds.decisions import Decision, Rule
from kvcontrollers.testing.kubevirt.invariants.syncs import VMIS
from kvcontrollers.testing.kubevirt.invariants.terms import UNDER_WAY, can_take_a_guest, is_dying, is_stand_in
from kvtest.api.core import Pod
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import VMI_FINALIZER, Label, Migration, Vmi

_NODES_CONDITIONS = ("LiveMigratable", "HotVCPUChange", "HotMemoryChange", "Paused")
_FILLING = ("ImportScheduled", "ImportInProgress", "Failed")
_NODES_FIELDS = ("migrationState", "evacuationNodeName", "migrationMethod")


def check_placement(pod: Pod, vmi: Vmi) -> None:
    """A webhook may add to it, so the pod need only have all that the VMI asks for."""
    wanted = {"nodeSelector": {Label.SCHEDULABLE: "true", **vmi.spec.node_selector}, "affinity": vmi.spec.affinity}
    for field, value in (wanted | {"tolerations": vmi.spec.raw.get("tolerations")}).items():
        assert _includes(pod.spec.raw.get(field), value), f"{pod} lacks some of the {field} of {vmi}"


def check_phase_is_recorded(decision: Decision) -> None:
    new = decision.new
    if decision.entered:
        assert new.status.phases == [*decision.old.status.phases, decision.entered], (
            f"{new} entered {decision.entered}, but records {new.status.phases}"
        )


def _includes(whole: object, part: object) -> bool:
    if not part:
        return True
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(_includes(whole.get(name), each) for name, each in part.items())
    if isinstance(part, list):
        return isinstance(whole, list) and all(any(_includes(one, each) for one in whole) for each in part)
    return whole == part


def _launcher_is_wanted(decision: Decision) -> None:
    if not decision.could_ask:
        return
    pod, guest, vmi = decision.new, decision.guest, decision.guest.vmi
    assert vmi.uid == pod.controller.uid, f"{pod} is for a VMI that has gone"
    assert vmi.status.phase in ("", "Pending"), f"{vmi} is {vmi.status.phase} already"
    assert not guest.pods, f"{vmi} has had {guest.pods[0]}"
    assert not guest.leftovers, f"an earlier guest may still run in {guest.leftovers[0]}"
    check_placement(pod, vmi)
    for volume in () if is_stand_in(pod) or decision.sync.stale_kinds else vmi.spec.volumes:
        name = volume.data_volume.name
        source = decision.world.find(DataVolume, vmi.namespace, name) if name else None
        assert not source or source.status.phase not in _FILLING, f"{source} is {source and source.status.phase}"
    assert not (decision.knew(Vmi) and vmi.deleting), f"{vmi} is being deleted"
    for migration in guest.migrations if decision.knew(Migration) else ():
        assert migration.status.phase not in UNDER_WAY, f"{migration} of an earlier VMI is still under way"


def _pod_is_unwanted(decision: Decision) -> None:
    pod, vmi = decision.old, decision.guest.vmi
    if pod.controller.uid == vmi.uid and not vmi.deleting and not is_stand_in(pod):
        assert vmi.final, f"{pod} belongs to {vmi}, which is {vmi.status.phase}"
        assert not (decision.could_ask and pod.finished), f"{pod} has finished, and is kept for its logs"


def _stand_in_is_spent(decision: Decision) -> None:
    """A DataVolume that was written before the pod last was cannot be news to the sync."""
    pod, vmi = decision.old, decision.guest.vmi
    if not (is_stand_in(pod) and decision.could_ask) or pod.controller.uid != vmi.uid or vmi.deleting or vmi.final:
        return
    for named in (volume.data_volume for volume in vmi.spec.volumes):
        source = decision.world.find(DataVolume, vmi.namespace, named.name) if named.name else None
        if source and source.status.phase == "WaitForFirstConsumer" and not named.hotpluggable:
            is_news = int(source.metadata.resource_version) > int(pod.metadata.resource_version)
            assert is_news, f"{source} still waits for {pod}"


def _phase_has_a_cause(decision: Decision) -> None:
    if not decision.new or not (phase := decision.entered):
        return
    check_phase_is_recorded(decision)
    vmi = decision.old
    assert phase in ("Scheduling", "Scheduled", "Failed"), f"only a node can tell that {vmi} is {phase}"
    assert phase != "Scheduled" or not vmi.deleting, f"{vmi} was handed to a node while being deleted"
    if not decision.could_ask or vmi.deleting:  # the sync may have deleted the pods that it went by
        return
    guest, node = decision.guest, decision.new.status.node_name
    if phase == "Scheduling":
        assert not all(map(is_stand_in, guest.pods)), f"{vmi} is Scheduling with no launcher"
    elif phase == "Scheduled":
        found = [(pod.spec.node_name, can_take_a_guest(pod)) for pod in guest.live_pods]
        assert found == [(node, True)], f"{vmi} was handed to {node}, but has not just one launcher, ready and there"
    elif vmi.status.phase == "Scheduling":
        assert all(map(is_dying, guest.live_pods)), f"{vmi} was failed, though its launcher is coming up"
    elif vmi.status.node_name or decision.new.status.condition("DataVolumesReady").status != "False":
        assert vmi.status.node_name, f"{vmi} was failed before it had a launcher"
        assert not guest.home, f"{vmi} was failed, though {guest.home} is there"


def _others_writes_are_kept(decision: Decision) -> None:
    def theirs(vmi: Vmi) -> Json:
        ours = (Label.NODE_NAME, Label.OUTDATED_LAUNCHER)
        return {
            **{f"the label {name}": value for name, value in vmi.labels.items() if name not in ours},
            **{name: vmi.status.condition(name).status for name in _NODES_CONDITIONS},
            **{name: vmi.status.raw.get(name) for name in _NODES_FIELDS},
            "the finalizers": [name for name in vmi.metadata.finalizers if name != VMI_FINALIZER],
        }

    if decision.new:
        before, after = theirs(decision.old), theirs(decision.new)
        for name in sorted(before.keys() | after.keys()):
            was, now = before.get(name), after.get(name)
            assert was == now, f"{name} of {decision.new} went from {was!r} to {now!r}"


def _status_is_true(decision: Decision) -> None:
    old, new = decision.old, decision.new
    if not new:
        return
    was, now = old.status.condition("Ready"), new.status.condition("Ready")
    if (was.status, was.reason) == (now.status, now.reason):
        assert was.last_transition_time == now.last_transition_time, f"Ready of {new} has a new time, and nothing else"
    image = new.status.launcher_container_image_version
    if decision.could_ask and not old.deleting and not old.final:
        guest = decision.guest
        if new.status.active_pods != old.status.active_pods:
            pods = {pod.uid for pod in guest.pods}
            assert new.status.active_pods.keys() == pods, f"activePods of {new} are not its pods"
        if image != old.status.launcher_container_image_version and guest.home:
            images = [each.image for each in guest.home.spec.containers]
            assert image in images, f"{new} claims the image {image!r}, which {guest.home} does not run"


RULES = [
    Rule("a launcher is made only for a VMI that awaits its first", VMIS, "creates", Pod, _launcher_is_wanted),
    Rule("a VMI's pods stay until it has ended", VMIS, "deletes", Pod, _pod_is_unwanted),
    Rule("a stand-in stays while a disk waits for it", VMIS, "deletes", Pod, _stand_in_is_spent),
    Rule("a VMI's phase follows its launcher", VMIS, "changes", Vmi, _phase_has_a_cause),
    Rule("the VMI controller undoes nobody's write", VMIS, "changes", Vmi, _others_writes_are_kept),
    Rule("what a VMI is told of its pods is true", VMIS, "changes", Vmi, _status_is_true),
]
