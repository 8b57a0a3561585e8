"""How an oracle fails a run."""

from __future__ import annotations

from collections.abc import Sequence

from kvtest.api.errors import Failure
from kvtest.fakes.apiserver import Commit


class OracleFailure(Failure):
    def __init__(self, headline: str, detail: str = "", evidence: Sequence[Commit] = ()) -> None:
        """The headline is the same in every run that shows the defect. The story includes the writes in `evidence`."""
        super().__init__(f"{headline}\n{detail}".strip())
        self.headline = headline
        self.evidence = evidence
        self.entries: int | None = None
        """How many the timeline had when the run came to rest, if what came later has no bearing."""


class EndStateDiffers(OracleFailure):
    """Time might yet mend it, or harmless runs might show the same."""
