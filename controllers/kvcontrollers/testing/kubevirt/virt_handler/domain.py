"""What virt-handler knows from inside a guest: whether it is paused, and what its agent says."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from kvtest.api.core import Node
from kvtest.api.errors import Conflict
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import Vmi, VmiPhase
from kvtest.api.syntax.times import format_time
from kvtest.fakes.actors.node.machines import Machines
from kvtest.fakes.apiserver import statuses
from kvtest.runtime import Client, Condition

PAUSED = "Paused"
AGENT_CONNECTED = "AgentConnected"

_SYSTEM = {
    "id": "simulated",
    "name": "Simulated Linux",
    "prettyName": "Simulated Linux 1",
    "version": "1",
    "versionId": "1",
    "kernelRelease": "6.12.0",
    "machine": "x86_64",
}


@dataclass(frozen=True)
class Commands:
    """virt-handler's own server, which virt-api calls. A command returns once it shows in the VMI's status."""

    client: Client
    machines: Machines
    now: Callable[[], float]

    def reach(self, vmi: Vmi) -> None:
        if not self.machines.is_up(self.client.find(Node, vmi.status.node_name)):
            raise statuses.internal(f"virt-handler on {vmi.status.node_name} cannot be reached")

    def set_paused(self, vmi: Vmi, paused: bool) -> None:
        self.reach(vmi)
        while (found := self.client.find(Vmi, vmi.key)) and (found.uid, found.status.phase) == (
            vmi.uid,
            VmiPhase.RUNNING,
        ):
            updated = found.copy()
            report_pause(updated, paused, self.now())
            with suppress(Conflict):  # the controllers write to it too
                self.client.update(updated)
                return
        raise statuses.internal("Domain not found")


def report_pause(vmi: Vmi, paused: bool, now: float) -> None:
    if paused:
        condition = Condition(type=PAUSED, status="True", reason="PausedByUser", message="VMI was paused by user")
        condition.last_probe_time = condition.last_transition_time = format_time(now)
        vmi.status.set_condition(condition)
    else:
        vmi.status.remove_condition(PAUSED)


def report_agent(vmi: Vmi, connected: bool, now: float) -> None:
    if connected:
        condition = Condition({"lastTransitionTime": None}, type=AGENT_CONNECTED, status="True")
        condition.last_probe_time = format_time(now)
        vmi.status.set_condition(condition)
        vmi.status.raw["guestOSInfo"] = dict(_SYSTEM)
    else:
        vmi.status.remove_condition(AGENT_CONNECTED)


def agent_report(vmi: Vmi) -> Json:
    return {
        "guestAgentVersion": "9.0.0",
        "hostname": vmi.spec.hostname or vmi.name,
        "os": dict(_SYSTEM),
        "timezone": "UTC, 0",
        "fsInfo": {"disks": []},
        "fsFreezeStatus": "thawed",
    }
