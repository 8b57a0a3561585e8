"""The controllers that make up virt-controller, for whatever runs them: a test's cluster or a real one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from kvcontrollers.migration import MigrationController
from kvcontrollers.vmi import VmiController
from kvtest.runtime import Actor

PROCESS = "virt-controller"
LAUNCHER_IMAGE = "quay.io/kubevirt/virt-launcher:v1.9.0"


@dataclass(frozen=True)
class Settings:
    """What is fixed at start-up. Everything else is read from the KubeVirt object at each use."""

    launcher_image: str = LAUNCHER_IMAGE


def kubevirt_actors(settings: Settings) -> list[Actor]:
    """They are one process, and so share one cache for each kind."""
    image = settings.launcher_image
    return [
        Actor("vmi-controller", partial(VmiController, launcher_image=image), PROCESS),
        Actor("migration-controller", partial(MigrationController, launcher_image=image), PROCESS),
    ]
