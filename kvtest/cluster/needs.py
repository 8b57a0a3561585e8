"""What a test may need of its back end. Where that is lacking, the test is skipped with the reason."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from kvtest.api.errors import UsageError, did_you_mean

NEEDS = {
    "virtual-clock": "a clock that the test can move",
    "deterministic-loop": "control over caches, crashes and the order of syncs",
    "fake-server": "the fake API server itself",
    "own-controllers": "controllers and admission that kvtest runs, rather than the cluster's own",
    "simulated-nodes": "simulated nodes",
    "whole-cluster": "a cluster to itself",
}


class Lacking(Exception):
    """The back end cannot give what the test needs. pytest reports it as a skip."""


def require(needs: Iterable[str], offered: Collection[str], backend: str, withdrawn: Mapping[str, str] = {}) -> None:
    """`withdrawn` has the reason for each need that the back end would otherwise meet."""
    for need in needs:
        if need not in NEEDS:
            hint = did_you_mean(need, NEEDS) or f" There are: {', '.join(NEEDS)}."
            raise UsageError(f"a test cannot need {need!r}.{hint}")
        if need in withdrawn:
            raise Lacking(f"needs {NEEDS[need]} ({need}), but {withdrawn[need]}")
        if need not in offered:
            raise Lacking(f"needs {NEEDS[need]} ({need}), which the {backend} back end lacks")
