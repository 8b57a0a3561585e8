"""What goes on inside the simulated machines, which the API does not show. Safe for threads.

It outlives any actor, as processes outlive a restart of their kubelet.
"""

from __future__ import annotations

import itertools
from ipaddress import IPv4Address

from kvtest.api.core import Node, Pod
from kvtest.fakes.actors.fates import Fates
from kvtest.fakes.actors.node.effects import Dead
from kvtest.runtime.clock import Clock

_POD_NETWORK = IPv4Address("10.244.0.0")


class Machines:
    def __init__(self, clock: Clock) -> None:
        self.fates = Fates(clock)
        self.waiting_for_claims: set[tuple[str, str]] = set()
        """A pod with one of these labels is not scheduled before its claims are bound, even without `complete=True`."""
        self._occupied: set[str] = set()
        self._exit_codes: dict[str, int] = {}
        self._addresses = itertools.count(2)

    def is_up(self, node: Node | None) -> bool:
        return node is not None and not self.fates.find(Dead, node)

    def occupy(self, pod: Pod) -> None:
        """From now on, deleting the pod ends its containers only with `exit` or with the grace period."""
        self._occupied.add(pod.uid)

    def is_occupied(self, pod: Pod) -> bool:
        return pod.uid in self._occupied

    def exit(self, pod: Pod, code: int) -> None:
        """The pod's program ends by itself. The first code given counts."""
        if pod.uid not in self._exit_codes:
            self._exit_codes[pod.uid] = code
            self.fates.wake(Pod, pod.key)

    def exit_code(self, pod: Pod) -> int | None:
        return self._exit_codes.get(pod.uid)

    def forget(self, pod: Pod) -> None:
        self._occupied.discard(pod.uid)
        self._exit_codes.pop(pod.uid, None)

    def new_pod_address(self) -> str:
        return str(_POD_NETWORK + next(self._addresses))
