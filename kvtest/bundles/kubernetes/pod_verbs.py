"""What a test can decree for pods."""

from __future__ import annotations

import math
from datetime import timedelta
from typing import Any

from kvtest.api.core import Pod
from kvtest.api.errors import UsageError
from kvtest.api.objects import Object
from kvtest.bundles.base import Bundle
from kvtest.bundles.kubernetes.choosing import Which, choose
from kvtest.cluster.cluster import Cluster
from kvtest.fakes.actors.control_plane.scheduler import Unschedulable
from kvtest.fakes.actors.fates import Fate
from kvtest.fakes.actors.node import effects
from kvtest.fakes.actors.node.machines import Machines


class PodVerbs(Bundle):
    """Each verb returns a `Fate`, which holds for present and future pods until it is released.

    `pods` is a pod, an owner at any remove, a label selector or a predicate. Without it, all pods are meant.
    """

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self.machines = Machines(lambda: cluster.clock.now().timestamp())
        """For bundles that simulate more of a node."""

    def keep_unschedulable(self, pods: Which = None) -> Fate[Any]:
        """No node fits."""
        return self.decree(Unschedulable(), Pod, pods)

    def keep_pending(self, pods: Which = None, *, reason: str = "ImagePullBackOff") -> Fate[Any]:
        """They get a node, but their containers do not start."""
        return self.decree(effects.Pending(reason), Pod, pods)

    def keep_unready(self, pods: Which = None, *, container: str = "") -> Fate[Any]:
        """They run, but fail their readiness probes."""
        return self.decree(effects.Unready(container), Pod, pods)

    def keep_running(self, pods: Which = None, *, container: str = "") -> Fate[Any]:
        """What would end by itself does not: a Job's pod, or the init container that is named."""
        return self.decree(effects.Exit(0, math.inf, container), Pod, pods)

    def keep_terminating(self, pods: Which = None) -> Fate[Any]:
        """Once deleted, they stay, even past their grace period."""
        return self.decree(effects.Terminating(), Pod, pods)

    def hide_container_statuses(self, pods: Which = None) -> Fate[Any]:
        """They are `Running` with no container statuses."""
        return self.decree(effects.NoContainerStatuses(), Pod, pods)

    def finish(self, pods: Which = None, *, after: float | timedelta = 0, container: str = "") -> Fate[Any]:
        """Their containers exit with 0, once they have run for `after` more seconds."""
        return self.decree(effects.Exit(0, _seconds(after), container), Pod, pods)

    def fail(
        self,
        pods: Which = None,
        *,
        after: float | timedelta = 0,
        exit_code: int = 1,
        message: str = "",
        container: str = "",
    ) -> Fate[Any]:
        """Their containers fail each time that they run: `Failed` or `CrashLoopBackOff`, by the restart policy."""
        if not 1 <= exit_code <= 255:
            raise UsageError(f"a failure's exit code is from 1 to 255, not {exit_code}; finish() exits with 0")
        return self.decree(effects.Exit(exit_code, _seconds(after), container, message), Pod, pods)

    def crash(self, pods: Which = None, *, container: str = "") -> Fate[Any]:
        """Their containers are killed, once. The restart policy decides what follows."""
        return self.decree(effects.Exit(effects.KILLED, container=container, once=True), Pod, pods)

    def log(self, pods: Which, line: str, *, container: str = "") -> Fate[Any]:
        """Each writes this to its log once, as soon as it runs. By default it is the first container that does."""
        self.cluster.need("fake-server")
        return self.decree(effects.LogLine(line, container), Pod, pods)

    def decree(self, effect: object, kind: type[Object], which: Which) -> Fate[Any]:
        """For bundles, whose own actors look their effects up in `machines.fates`."""
        self.cluster.need("simulated-nodes")
        return self.machines.fates.decree(effect, choose(self.cluster, kind, which))


def _seconds(after: float | timedelta) -> float:
    seconds = after.total_seconds() if isinstance(after, timedelta) else after
    if not seconds >= 0:
        raise UsageError(f"`after` is a number of seconds from now on, so it cannot be {after!r}")
    return seconds
