"""The nodes write the times of a transfer, and their clocks may be ahead of the controllers'."""

from datetime import timedelta

import pytest

from e2e.moves import forge_state, touch

pytestmark = pytest.mark.kvtest_needs("own-controllers", "simulated-nodes", "deterministic-loop", "virtual-clock")


def test_a_guest_is_in_transit_until_its_transfer_has_ended_by_the_controllers_clock(cluster, kubevirt, vmi):
    began, ends = (f"{cluster.clock.now() + timedelta(seconds=each):%Y-%m-%dT%H:%M:%SZ}" for each in (0, 60))
    forge_state(cluster, vmi, {"startTimestamp": began, "endTimestamp": ends, "completed": True})

    kubevirt.hot_plug(vmi)

    cluster.clock.advance(40)
    assert kubevirt.installation.status.outdated_virtual_machine_instance_workloads == 0
    cluster.clock.advance(40)
    touch(cluster, kubevirt.installation)
    cluster.wait_for(kubevirt.installation, {"status": {"outdatedVirtualMachineInstanceWorkloads": 1}})
