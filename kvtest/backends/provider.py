"""What makes one `Backend` for each test, and holds what those tests share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kvtest.api.frozen import Json
from kvtest.cluster.backend import Backend


@dataclass(frozen=True)
class KindSettings:
    """What is empty follows from the Kubernetes version."""

    program: str = "kind"
    name: str = ""
    image: str = ""
    keep: bool = False
    kubevirt: str = ""
    manifest: str = ""
    logs: Path = Path("kvtest-logs")


@dataclass(frozen=True)
class Settings:
    """What the user chose for a run. Each back end reads what applies to it."""

    versions: Sequence[str]
    seed: int = 0
    start_date: str = ""
    """Of a fake cluster's clock, as the user wrote it."""
    crds: Sequence[Json] = ()
    """Installed in every cluster, in place of bundled CRDs of the same name."""
    versions_are_chosen: bool = False
    """False if `versions` is merely the default."""
    assets: Sequence[Path] = ()
    kubeconfig: Path | None = None
    simulate_nodes: bool = False
    whole_cluster: bool = False
    """Tests may change what the whole of a named cluster shares, such as its nodes."""
    kind: KindSettings = field(default_factory=KindSettings)
    binaries: Mapping[str, Path] = field(default_factory=dict)
    """Real programs, by the name of the bundle's process that each replaces."""


class Provider(ABC):
    """Every process of a run has one. It starts nothing before a test needs it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def prepare(self) -> None:  # noqa: B027
        """Once for a whole run, before any test. Raises `UsageError`, saying what to do, if the run cannot work."""

    def join(self) -> None:  # noqa: B027
        """In place of `prepare`, in each xdist worker."""

    @abstractmethod
    def open(self, k8s: str, needs: Collection[str] = ()) -> Backend:
        """A clean cluster for one test. Raises `Lacking` if it cannot meet the needs."""

    def save_evidence(self, k8s: str, test: str) -> str:
        """After a test has failed. Returns a sentence that says what it saved and where, if it saved anything."""
        return ""

    def close(self) -> None:  # noqa: B027
        """Safe to repeat."""
