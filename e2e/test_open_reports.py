"""How to reproduce a report in KubeVirt's tracker. Each scenario asserts what its reporter expects.

KubeVirt v1.9.0 does not do that, and our controllers follow it, so each is expected to fail. Run it with
`--runxfail` to see the timeline, and with `--kvtest-virt-controller` to try a fix.
"""

import pytest

from e2e.guests import start
from kvtest import WaitTimeout

pytestmark = [pytest.mark.kvtest_needs("simulated-nodes", "whole-cluster"), pytest.mark.kvtest_explore(0)]


class StillOpen(AssertionError):
    """Only this is the expected failure, so a scenario that breaks on its way there still fails."""


def reproduces(report):
    return pytest.mark.xfail(reason=f"github.com/kubevirt/kubevirt/issues/{report}", raises=StillOpen, strict=True)


def within(cluster, seconds, probe):
    """What the probe finds in that time, if anything."""
    try:
        return cluster.wait_until(probe, timeout=seconds)
    except WaitTimeout:
        return None


@reproduces(9585)
def test_a_drain_that_is_called_off_ends_the_evacuation(cluster, make):
    cluster.start("kubevirt", nodes=1)
    [vmi] = start(cluster, make.vmi(eviction_strategy="LiveMigrate"))
    cluster.kubernetes.drain(vmi.status.node_name, wait=False)
    [migration] = cluster.wait_until(lambda: cluster.list("vmim"))
    cluster.wait_for(migration, phase="Scheduling")

    cluster.kubernetes.uncordon(vmi.status.node_name)
    cluster.delete(migration)

    cluster.wait_for(migration, "gone")
    if within(cluster, 10, lambda: cluster.list("vmim")):
        raise StillOpen("the guest keeps its mark, so it is evacuated again from a node that is no longer drained")


@reproduces(16353)
def test_a_guest_on_the_only_node_is_not_migrated_for_a_hot_plug(cluster, make):
    kubevirt = cluster.start("kubevirt", nodes=1)
    kubevirt.configure(update_methods=["LiveMigrate"])
    [vmi] = start(cluster, make.vmi())

    kubevirt.hot_plug(vmi, "cpu")

    if within(cluster, 15, lambda: cluster.list("vmim")):
        raise StillOpen("the updater has made a migration whose target can never be scheduled")


@reproduces(9823)
def test_a_vm_that_reruns_on_failure_comes_back_after_a_drain(cluster, make):
    cluster.start("kubevirt")
    [first] = start(cluster, make.vm(make.vmi(eviction_strategy="None"), run_strategy="RerunOnFailure"))

    cluster.kubernetes.drain(first.status.node_name)

    cluster.wait_until(lambda: first.uid not in [vmi.uid for vmi in cluster.list("vmi")])
    if not within(cluster, 3, lambda: cluster.list("vmi")):
        raise StillOpen("the evicted guest ended as Succeeded, which its VM takes for a shutdown from inside")
