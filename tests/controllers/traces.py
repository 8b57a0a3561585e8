"""The phases of one object, in a recorded run of KubeVirt and in a test's own. `gone` stands for its removal."""

from itertools import groupby

import yaml


def phases_in_trace(shared, name, kind):
    trace = yaml.load((shared / "upstream/traces" / f"{name}.yaml").read_text(), yaml.CSafeLoader)
    steps = [step for step in trace["steps"] if step["object"].startswith(f"{kind}/")]
    phases = ["gone" if step.get("gone") else step.get("set", {}).get("status.phase") for step in steps]
    return [phase for phase in phases if phase]


def phases_in_run(cluster, obj):
    writes = [write for write in cluster.timeline.writes if write.object.uid == obj.uid]
    phases = [write.object.status.phase if write.new else "gone" for write in writes]
    return [phase for phase, _ in groupby(phases) if phase]
