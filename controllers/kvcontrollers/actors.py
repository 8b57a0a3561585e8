"""The controllers that make up virt-controller, for whatever runs them: a test's cluster or a real one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from kvcontrollers.disruption_budget import DisruptionBudgetController
from kvcontrollers.evacuation import EvacuationController
from kvcontrollers.migration import MigrationController
from kvcontrollers.updater.controller import DELAY_SECONDS, WorkloadUpdater
from kvcontrollers.vm import VmController
from kvcontrollers.vmi import VmiController
from kvtest.runtime import Actor

PROCESS = "virt-controller"
LAUNCHER_IMAGE = "quay.io/kubevirt/virt-launcher:v1.9.0"


@dataclass(frozen=True)
class Settings:
    """What is fixed at start-up. Everything else is read from the KubeVirt object at each use."""

    launcher_image: str = LAUNCHER_IMAGE
    update_delay: float = DELAY_SECONDS
    """How long the workload updater lets changes gather before it looks at them."""


def kubevirt_actors(settings: Settings, set_outdated_gauge: Callable[[int], None]) -> list[Actor]:
    """They are one process, and so share one cache for each kind."""
    image = settings.launcher_image
    updater = partial(WorkloadUpdater, launcher_image=image, set_gauge=set_outdated_gauge, delay=settings.update_delay)
    return [
        Actor("vmi-controller", partial(VmiController, launcher_image=image), PROCESS),
        Actor("migration-controller", partial(MigrationController, launcher_image=image), PROCESS),
        Actor("budget-controller", DisruptionBudgetController, PROCESS),
        Actor("evacuation-controller", EvacuationController, PROCESS),
        Actor("workload-updater", updater, PROCESS),
        Actor("vm-controller", VmController, PROCESS),
    ]
