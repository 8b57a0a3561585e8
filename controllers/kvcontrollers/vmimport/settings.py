"""What an operator configures. All intervals are seconds."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    vddk_image: str = ""
    """The image with VMware's disk library. No source becomes ready without one."""
    inventory_url: str = ""
    token_file: Path = Path("/var/run/secrets/kubernetes.io/serviceaccount/token")
    forklift_namespace: str = "cozy-forklift"
    inventory_timeout: float = 30
    transfer_poll: float = 20
    pending_poll: float = 30
    """For a task that cannot start, and for a source that is not ready."""
    ready_poll: float = 600
