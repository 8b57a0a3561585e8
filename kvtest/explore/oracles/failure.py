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


class EndStateDiffers(OracleFailure):
    """A field differs, as it might also between harmless runs."""
