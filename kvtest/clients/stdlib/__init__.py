"""Patches that lead a program's waits, clocks and connections to its `ThreadGroup`.

They are in place only while a program's threads run, and do nothing for any other thread.
"""

from __future__ import annotations

from kvtest.clients.stdlib import clocks, event_loops, locks, metrics, output, processes, sockets, threads
from kvtest.clients.stdlib.swapping import Swaps

SWAPS = Swaps(
    [swap for part in (clocks, event_loops, locks, output, processes, sockets, threads) for swap in part.SWAPS],
    swaps_in=lambda name, module: [*clocks.swaps_in(name, module), *metrics.swaps_in(name, module)],
)
