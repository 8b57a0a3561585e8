"""The simulated kube-scheduler."""

from kvtest.fakes.actors.control_plane.scheduler.scheduler import Scheduler, Unschedulable

__all__ = ["Scheduler", "Unschedulable"]
