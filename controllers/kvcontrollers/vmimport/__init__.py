"""Imports VMs from vSphere: Forklift copies their disks, and these controllers hand the copies to Cozystack."""

from __future__ import annotations

from kvcontrollers.vmimport.forklift.inventory import Route
from kvcontrollers.vmimport.kinds import VMImportSource, VMImportTask
from kvcontrollers.vmimport.settings import Settings
from kvcontrollers.vmimport.source import SourceController
from kvcontrollers.vmimport.task import TaskController
from kvtest.runtime import Actor

__all__ = ["Settings", "SourceController", "TaskController", "VMImportSource", "VMImportTask", "actors"]

SOURCE_CONTROLLER = "import-source-controller"
TASK_CONTROLLER = "import-task-controller"
_PROCESS = "vm-import"


def actors(settings: Settings, route: Route | None = None) -> list[Actor]:
    """Both controllers, as one process. `route` replaces HTTPS as the way to Forklift's inventory."""
    return [
        Actor(SOURCE_CONTROLLER, lambda context: SourceController(context, settings), _PROCESS),
        Actor(
            TASK_CONTROLLER,
            lambda context: TaskController(context, settings, route),
            _PROCESS,
            component="migration-controller",
        ),
    ]
