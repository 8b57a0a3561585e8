"""Drains, upgrades and VirtualMachines, held against KubeVirt's own CRDs, examples and recorded runs."""

import json
from itertools import groupby

import pytest
import yaml

from kvtest.api.diffs import contains
from kvtest.api.manifests import read_file
from kvtest.cli import main

pytestmark = pytest.mark.kvtest_needs("fake-server")

SHORT_KINDS = {
    "VirtualMachine": "VM",
    "VirtualMachineInstance": "VMI",
    "VirtualMachineInstanceMigration": "Migration",
    "PodDisruptionBudget": "PDB",
}
FOLLOWED = {
    "VM": ["printableStatus", "ready", "runStrategy"],
    "VMI": ["phase", "nodeName", "evacuationNodeName"],
    "Migration": ["phase"],
    "Pod": ["phase"],
    "KubeVirt": ["outdatedVirtualMachineInstanceWorkloads"],
}


def histories(changes):
    """For each kind, its objects in order of appearance, each with the values that its status fields went through."""
    found = {}
    for kind, identity, field, value in changes:
        if field in FOLLOWED.get(kind, ()) or (field == "gone" and kind in FOLLOWED):
            found.setdefault(kind, {}).setdefault(identity, {}).setdefault(field, []).append(value)
    return {
        kind: [
            {field: [value for value, _ in groupby(values)] for field, values in each.items()}
            for each in objects.values()
        ]
        for kind, objects in found.items()
    }


def changes_in_trace(trace):
    generation = {}
    for step in trace["steps"]:
        kind, name = step["object"].split("/")
        identity = name, generation.get(name, 0) if kind == "VMI" else 0
        for path, value in {**step.get("set", {}), **dict.fromkeys(step.get("unset", ()))}.items():
            if path.startswith("status."):
                yield kind, identity, path.removeprefix("status."), value
        if step.get("gone"):
            yield kind, identity, "gone", True
            generation[name] = identity[1] + 1


def changes_in_run(writes):
    for write in writes:
        kind, uid = SHORT_KINDS.get(write.object.kind, write.object.kind), write.object.uid
        before, after = ((version or {}).get("status", {}) for version in (write.old, write.new))
        if write.new is None:
            yield kind, uid, "gone", True
            continue
        yield from (
            (kind, uid, field, after.get(field))
            for field in {**before, **after}
            if before.get(field) != after.get(field)
        )


def is_a_controllers(event):
    return event["reason"].startswith(("Successful", "Failed"))


def running(cluster, manifest):
    return cluster.wait_for(cluster.create(manifest), condition="Ready")


def drain(cluster, make):
    vmi = running(cluster, make.vmi(eviction_strategy="LiveMigrate"))
    yield
    cluster.kubernetes.drain(vmi.status.node_name)


def upgrade_by(method):
    def story(cluster, make):
        cluster.kubevirt.configure(update_methods=[method])
        running(cluster, make.vmi())
        yield
        cluster.kubevirt.upgrade()

    return story


def start_a_vm(cluster, make):
    yield
    cluster.create(make.vm())


def kill_a_vms_launcher(cluster, make):
    vm = running(cluster, make.vm())
    yield
    cluster.kubernetes.crash(cluster.kubevirt.launcher_pod(cluster.get("vmi", vm.name)))


STORIES = {
    "node-drain": drain,
    "v1.5-node-drain": drain,
    "workload-update": upgrade_by("LiveMigrate"),
    "workload-update-evict": upgrade_by("Evict"),
    "vm-start": start_a_vm,
    "vm-always-restart": kill_a_vms_launcher,
}
"""Each sets the scene, yields where the recording begins, and then does what was recorded."""


@pytest.mark.parametrize("name", STORIES)
def test_it_goes_as_recorded_and_upstreams_crds_prune_nothing(cluster, make, shared, name):
    trace = yaml.load((shared / "upstream/traces" / f"{name}.yaml").read_text(), yaml.CSafeLoader)
    cluster.apply(shared / "upstream/crds/kubevirt")
    cluster.start("kubevirt", nodes=2)
    story = STORIES[name](cluster, make)
    next(story)
    cluster.clock.advance(minutes=1)
    scene = len(cluster.timeline.writes)

    next(story, None)
    cluster.clock.advance(minutes=5)

    writes = cluster.timeline.writes[scene:]
    assert histories(changes_in_run(writes)) == histories(changes_in_trace(trace))
    assert not [warning for write in writes for warning in write.warnings]
    # Widening the budget is the one thing on record that these controllers do another way.
    events = [event for event in trace["events"] if "PodDisruptionBudget" not in event["message"]]
    recorded = {(event["reason"], event["object"].split("/")[0]) for event in events if is_a_controllers(event)}
    ours = {(event.reason, SHORT_KINDS.get(event.involved_object.kind)) for event in cluster.events}
    assert recorded
    assert recorded <= ours


@pytest.mark.parametrize("real_crds", [False, True])
@pytest.mark.parametrize("strategy", ["Halted", "Always"])
def test_upstreams_vms_keep_every_field_and_run_or_say_why_not(shared, tmp_path, capsys, real_crds, strategy):
    files = []
    for example in sorted((shared / "upstream/examples/kubevirt").glob("vm-*.yaml")):
        files.append(tmp_path / example.name)
        files[-1].write_text(example.read_text().replace("runStrategy: Halted", f"runStrategy: {strategy}"))
    crds = ["--crds", shared / "upstream/crds/kubevirt"] if real_crds else []

    assert main([str(argument) for argument in ("run", *files, "-o", "json", *crds)]) == 0

    items = json.loads(capsys.readouterr().out)["items"]
    vms = {item["metadata"]["name"]: item for item in items if item["kind"] == "VirtualMachine"}
    warnings = {item["involvedObject"]["name"]: item["message"] for item in items if item.get("type") == "Warning"}
    assert len(vms) == len(files) > 0
    for sent in (read_file(path)[0].object for path in files):
        name, instancetype = sent["metadata"]["name"], sent["spec"].get("instancetype")
        assert contains(vms[name], sent), name
        lacks_claims = any("persistentVolumeClaim" in each for each in sent["spec"]["template"]["spec"]["volumes"])
        outcome = (
            "Stopped" if strategy == "Halted" or instancetype else "ErrorPvcNotFound" if lacks_claims else "Running"
        )
        assert vms[name]["status"]["printableStatus"] == outcome, name
        assert f"instancetype {instancetype['name']}" in warnings[name] if instancetype else name not in warnings
