"""The Roles that our controllers are deployed with. The files here are copies of those in `deploy/`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from kvtest.api.frozen import Json, freeze


@cache
def shipped_roles(bundle: str) -> Sequence[Json]:
    from kvtest.api.manifests import read_file

    return [freeze(manifest.object) for manifest in read_file(Path(__file__).parent / "deploy" / f"{bundle}.yaml")]
