"""What the migration controller's tables share."""

from kvcontrollers.migration import MigrationController
from kvtest.tables import Table
from tests.controllers.kubevirt_objects import IMAGE, launcher, target, vmi

table = Table(MigrationController, crds="kubevirt", launcher_image=IMAGE)

guest = vmi("Running", node="node01")
source = launcher(guest)
ready_target = target(guest)
pending_target = target(guest, "Pending")


def expecting_a_create(controller, key):
    controller.expectations.expect_create(key)
