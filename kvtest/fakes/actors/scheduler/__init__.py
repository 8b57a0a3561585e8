"""The simulated kube-scheduler."""

from kvtest.fakes.actors.scheduler.scheduler import Scheduler, Unschedulable

__all__ = ["Scheduler", "Unschedulable"]
