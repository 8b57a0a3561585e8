"""The `kubernetes` bundle, and what a test can do to its pods and nodes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from kvtest.api.core import Node, Pod
from kvtest.api.errors import UsageError, did_you_mean
from kvtest.api.objects import Object
from kvtest.api.syntax.times import format_time
from kvtest.bundles.base import Bundle, Mishap
from kvtest.bundles.kubernetes.actors import Simulation
from kvtest.bundles.kubernetes.draining import Drain
from kvtest.bundles.kubernetes.factories import CPU, FACTORIES, MEMORY, READY, ready_node
from kvtest.bundles.kubernetes.selection import Which, choose
from kvtest.fakes.actors.control_plane.abandoned_pods import force_delete
from kvtest.fakes.actors.control_plane.scheduler import Unschedulable
from kvtest.fakes.actors.fates import Fate
from kvtest.fakes.actors.node import effects
from kvtest.fakes.actors.node.effects import Dead
from kvtest.fakes.actors.node.machines import Machines
from kvtest.fakes.actors.node.system_pods import system_pods
from kvtest.runtime.controller import Actor
from kvtest.timeline.call_sites import Call, call_from_the_test

if TYPE_CHECKING:
    from kvtest.cluster.cluster import Cluster
    from kvtest.fakes.containers.answers import Answers
    from kvtest.fakes.containers.calls import ExecCall, Handler
    from kvtest.fakes.containers.forwards import PortForward

_SILENT = {"status": "Unknown", "reason": "NodeStatusUnknown", "message": "Kubelet stopped posting node status."}


class Kubernetes(Bundle):
    """Each verb for pods returns a `Fate`, which holds for present and future pods until it is released.

    `pods` is a pod, a direct or indirect owner, a label selector or a predicate. Without it, all pods are meant.
    `node` is a Node or its name.
    """

    name = "kubernetes"
    factories = FACTORIES

    def __init__(self, cluster: Cluster, nodes: int = 3, complete: bool = False) -> None:
        super().__init__(cluster)
        if not isinstance(nodes, int) or nodes < 0:
            raise UsageError(f"`nodes` is how many nodes to start with, so it cannot be {nodes!r}")
        if not isinstance(complete, bool):
            raise UsageError(f"`complete` is True or False, not {complete!r}")
        self._first_nodes = nodes
        self._complete = complete
        self.machines = Machines(cluster.backend.calendar)
        """For bundles that simulate more of a node."""
        self._simulation = Simulation(cluster, self.machines, complete=complete)
        self._client = cluster.client
        self._version = "v" + ".".join([*cluster.k8s.split("."), "0"][:3])
        self._drains: dict[str, list[Drain]] = {}
        self._deaths: dict[str, Fate[Any]] = {}

    def objects(self) -> Sequence[Object]:
        count = self._first_nodes if self.cluster.offers("simulated-nodes") else 0
        nodes = [ready_node(f"node{number:02}", number, version=self._version) for number in range(1, count + 1)]
        if not self._complete or not self.cluster.offers("whole-cluster"):
            return nodes
        return [*nodes, *(pod for node in nodes for pod in system_pods(node, self._version))]

    def actors(self) -> Sequence[Actor]:
        return self._simulation.actors()

    def mishaps(self) -> Sequence[Mishap]:
        def is_running(pod: Pod) -> bool:
            return pod.status.phase == "Running"

        def is_starting(pod: Pod) -> bool:
            return pod.status.phase == "Pending"

        return [
            Mishap("pod-crash", Pod, self.crash, is_running),
            Mishap("pod-deletion", Pod, self._client.delete, lambda pod: not pod.deleting and not pod.finished),
            Mishap("pod-force-deletion", Pod, partial(self._client.delete, grace_period=0), is_running),
            Mishap("image-pull-failure", Pod, self.keep_pending, is_starting),
            Mishap("no-node-fits", Pod, self.keep_unschedulable, lambda pod: not pod.spec.node_name),
            Mishap("no-container-statuses", Pod, self.hide_container_statuses, is_starting),
            Mishap(
                "node-death", Node, self.kill_node, lambda node: node.status.is_true("Ready"), undo=self._revive_if_dead
            ),
        ]

    # Pods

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

    def on_exec(self, pods: Which, handler: Handler, *, container: str = "") -> Fate[Any]:
        """Answers commands in them. `handler` takes an `ExecCall`, and returns the output or an `ExecResult`."""
        return self._offer(self._answers.for_command("exec", handler, container), pods)

    def on_attach(self, pods: Which, handler: Handler, *, container: str = "") -> Fate[Any]:
        """As `on_exec`, for clients that attach. The handler stands for the container's own process."""
        return self._offer(self._answers.for_command("attach", handler, container), pods)

    def on_port_forward(self, pods: Which, port: int, *, to: int) -> Fate[Any]:
        """A port-forward to that port of theirs leads to the port `to` on 127.0.0.1."""
        return self._offer(self._answers.for_port(port, to), pods)

    @property
    def execs(self) -> list[ExecCall]:
        """Each exec and attach that a handler was given, oldest first."""
        return list(self._answers.execs)

    @property
    def port_forwards(self) -> list[PortForward]:
        """Each connection that was made through a port-forward, oldest first."""
        return list(self._answers.port_forwards)

    def _offer(self, answer: object, pods: Which) -> Fate[Any]:
        """An answer need not be asked for: a test may be there to show that nobody does."""
        fate = self.decree(answer, Pod, pods)
        fate.is_excused = True
        return fate

    @cached_property
    def _answers(self) -> Answers:
        from kvtest.fakes.containers.answers import Answers

        self.cluster.need("fake-server")
        backend = self.cluster.backend
        assert backend.fake_server
        return Answers(
            backend.fake_server,
            self.machines.fates,
            note=lambda by, text: backend.timeline.note(by, "connect", text),
            warn=backend.timeline.warn,
            fail=backend.failures.add,
        )

    def decree(self, effect: object, kind: type[Object], which: Which) -> Fate[Any]:
        """For bundles, whose own actors look their effects up in `machines.fates`."""
        self.cluster.need("simulated-nodes")
        fate = self.machines.fates.decree(effect, choose(self.cluster, kind, which))
        self.cluster.backend.scopes.at_end(fate.release)
        if not isinstance(effect, Dead):  # kill_node shows at once, whether or not an actor asks
            self.cluster.backend.doubts.at_end(partial(_if_unreached, fate, call_from_the_test(inside=(Bundle,))))
        return fate

    # Nodes

    @property
    def nodes(self) -> list[str]:
        return [node.name for node in self._client.list(Node)]

    def add_node(
        self, name: str = "", *, labels: Mapping[str, str] | None = None, cpu: str = CPU, memory: str = MEMORY
    ) -> Node:
        """Returns once it takes pods."""
        self.cluster.need("simulated-nodes", "whole-cluster")
        taken = set(self.nodes)
        number = next(number for number in itertools.count(len(taken) + 1) if f"node{number:02}" not in taken)
        node = ready_node(name or f"node{number:02}", number, cpu=cpu, memory=memory, version=self._version)
        node.labels.update(labels or {})
        self._client.create(node)
        self.cluster.settle()
        return self._client.get(Node, node.name).copy()

    def cordon(self, node: Node | str) -> None:
        self._client.patch(self._existing(node), {"spec": {"unschedulable": True}})

    def uncordon(self, node: Node | str) -> None:
        """Also cancels its drain."""
        node = self._existing(node)
        for drain in self._drains.get(node.name, ()):
            drain.cancel()
        self._client.patch(node, {"spec": {"unschedulable": None}})

    def drain(self, node: Node | str, *, wait: bool = True, timeout: float | None = None) -> Drain:
        """Cordons the node and evicts its pods, all but DaemonSets', trying again every 5 s where that is refused."""
        __tracebackhide__ = True
        node = self._existing(node)
        self.cordon(node)
        earlier = self._drains.setdefault(node.name, [])
        for drain in earlier:
            drain.cancel()
        actor = f"drain-{node.name}" + (f"-{len(earlier) + 1}" if earlier else "")
        drain = Drain(self.cluster, self._client, node.name, actor)
        earlier.append(drain)
        if wait:
            drain.wait(timeout=timeout)
        return drain

    def kill_node(self, node: Node | str, *, delete_pods: bool = True) -> None:
        """It falls silent and unreachable. Its pods are force-deleted, or else stay as they were last reported."""
        node = self._existing(node)
        if node.name not in self._deaths:
            self._deaths[node.name] = self.decree(Dead(), Node, node)
            self.cluster.backend.scopes.at_end(partial(self._revive_if_dead, node))
        self._report_readiness(node, _SILENT)
        for pod in self._client.list(Pod, fields=f"spec.nodeName={node.name}") if delete_pods else ():
            force_delete(self._client, pod)

    def revive_node(self, node: Node | str) -> None:
        node = self._existing(node)
        if node.name not in self._deaths:
            raise UsageError(f"{node.name} cannot be revived, since kill_node has not been called on it")
        self._deaths.pop(node.name).release()
        self._report_readiness(node, READY)

    def _revive_if_dead(self, node: Node) -> None:
        if node.name in self._deaths and self._client.find(Node, node.name):
            self.revive_node(node)
        self._deaths.pop(node.name, None)

    def _report_readiness(self, node: Node, readiness: Mapping[str, str]) -> None:
        now = format_time(self.cluster.clock.now().timestamp())
        conditions = [{"type": "Ready", **readiness, "lastTransitionTime": now}]
        self._client.patch(node, {"status": {"conditions": conditions}}, subresource="status", strategic=True)

    def _existing(self, node: Node | str) -> Node:
        self.cluster.need("whole-cluster")
        name = node if isinstance(node, str) else node.name
        if found := name and self._client.find(Node, name):
            return found
        hint = did_you_mean(name, self.nodes) or f" There are: {', '.join(self.nodes) or 'none'}."
        raise UsageError(f"there is no node {name!r}.{hint}")


def _if_unreached(fate: Fate[Any], call: Call) -> str:
    if fate.reached or fate.is_excused:
        return ""
    chosen = f" It was given {fate.choice.text}." if fate.choice.text else ""
    if container := getattr(fate.effect, "container", ""):
        chosen += f" Is there a container called {container!r}?"
    return (
        f"{call} never took effect on any {fate.choice.kind.KIND.name}.{chosen} "
        "Decree a fate before its moment, and let the cluster run: cluster.wait_until(lambda: fate.reached)."
    )


def _seconds(after: float | timedelta) -> float:
    seconds = after.total_seconds() if isinstance(after, timedelta) else after
    if not seconds >= 0:
        raise UsageError(f"`after` is a number of seconds from now on, so it cannot be {after!r}")
    return seconds
