"""Moves guests into new launchers: after an upgrade of KubeVirt, or for a hot-plug of CPU or memory."""

from kvcontrollers.updater.controller import WorkloadUpdater

__all__ = ["WorkloadUpdater"]
