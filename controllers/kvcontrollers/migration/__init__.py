"""Live-migrates a VMI: makes a target pod, hands it to the nodes, and reports what they make of it."""

from kvcontrollers.migration.controller import MigrationController

__all__ = ["MigrationController"]
