"""Which checks at rest a test may leave out, because they fail even undisturbed."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from kvtest.explore.oracles.failure import OracleFailure


@dataclass(frozen=True)
class Waivers:
    reasons: Mapping[str, str] = field(default_factory=dict)
    """By the name of the check."""
    is_strict: bool = False
    """Whether these must be exactly the checks that fail undisturbed."""

    def grants(self, check: str) -> bool:
        return check in self.reasons or not self.is_strict

    def advice(self, check: str) -> str:
        return f'If the test means to end like this, mark it kvtest_waive("{check}", reason="...").'

    def describe(self, waived: Collection[str]) -> list[str]:
        return [f"{check} ({self.reasons[check]})" if check in self.reasons else check for check in sorted(waived)]

    def needless(self, waived: Collection[str]) -> list[str]:
        return [check for check in self.reasons if check not in waived]

    def verify_all_needed(self, waived: Collection[str]) -> None:
        __tracebackhide__ = True
        for check in self.needless(waived) if self.is_strict else ():
            raise OracleFailure(
                f"A waiver is not needed: {check}",
                "No check at rest of that name fails undisturbed. Remove the marker.",
            )
