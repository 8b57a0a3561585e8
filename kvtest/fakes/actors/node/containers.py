"""The life of a pod's containers, one step at a time. The pod's status is the only memory.

    waiting -> running -> terminated, and by the restart policy -> waiting (CrashLoopBackOff) -> running

Left alone, an init container succeeds at once, a Job's containers succeed after a while, and the rest run for ever.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Mapping
from functools import lru_cache

from kvtest.api.core import Pod
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.times import format_time, parse_time
from kvtest.fakes.actors.edits import without_empty
from kvtest.fakes.actors.node.effects import KILLED, Exit, Pending, Unready
from kvtest.fakes.actors.node.machines import Machines

_TERMINATED = 143
_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 10, 300


def exit_code(status: Json) -> int | None:
    terminated = status["state"].get("terminated")
    return None if terminated is None else int(terminated["exitCode"])


def is_sidecar(container: Json) -> bool:
    return container.get("restartPolicy") == "Always"


def lets_the_next_start(container: Json, status: Json) -> bool:
    return "running" in status["state"] if is_sidecar(container) else exit_code(status) == 0


class Containers:
    """The statuses that follow those which the pod has."""

    def __init__(
        self, pod: Pod, machines: Machines, now: float, job_seconds: float, config_errors: Mapping[str, str]
    ) -> None:
        self.due = math.inf
        """When they will next change by themselves."""
        self._pod = pod
        self._spec: Json = pod.raw["spec"]
        self._machines = machines
        self._fates = machines.fates
        self._now = now
        self._config_errors = config_errors
        self._job_seconds = job_seconds if pod.controller.kind == "Job" else math.inf
        self.init = self._reported("initContainers", "initContainerStatuses")
        self.main = self._reported("containers", "containerStatuses")

    @property
    def initialised(self) -> bool:
        started = any(status.get("containerID") for _, status in self.main)
        return started or all(lets_the_next_start(container, status) for container, status in self.init)

    @property
    def outcome(self) -> str:
        """`Succeeded` or `Failed` once nothing but sidecars will run any more."""
        if any(exit_code(status) for container, status in self.init if not is_sidecar(container)):
            return "Failed"
        codes = [exit_code(status) for _, status in self.main]
        return "" if None in codes else "Failed" if any(codes) else "Succeeded"

    def advance(self) -> None:
        initialised, may_start = self.initialised, True
        for index, (container, status) in enumerate(self.init):
            if may_start or initialised:
                self.init[index] = (container, self._next(container, status, init=True))
            may_start = may_start and lets_the_next_start(container, status)
        if initialised:
            self.main = [(container, self._next(container, status, init=False)) for container, status in self.main]
        if self.outcome:
            self.init = [(container, self._stopped(status, 0)) for container, status in self.init]

    def shut_down(self) -> None:
        """For a deleted pod. A program that has work in hand gets the grace period, and is then killed."""
        code = self._machines.exit_code(self._pod)
        if code is None and self._machines.is_occupied(self._pod):
            if not self._has_come(parse_time(self._pod.metadata.deletion_timestamp)):
                self.advance()
                return
            code = KILLED
        self.kill((_TERMINATED if self._pod.controller.kind == "Job" else 0) if code is None else code)

    def kill(self, code: int) -> None:
        self.init = [(container, self._stopped(status, code)) for container, status in self.init]
        self.main = [(container, _given_up(self._stopped(status, code))) for container, status in self.main]

    def _reported(self, containers: str, statuses: str) -> list[tuple[Json, Json]]:
        known = {status["name"]: status for status in self._pod.status.raw.get(statuses, ()) if status.get("state")}
        return [(each, known.get(each["name"]) or self._created(each)) for each in self._spec.get(containers, ())]

    def _created(self, container: Json) -> Json:
        reason = "PodInitializing" if "initContainers" in self._spec else "ContainerCreating"
        identity = {"name": container["name"], "image": container.get("image", ""), "imageID": "", "restartCount": 0}
        return _in_state({**identity, "lastState": {}}, "waiting", {"reason": reason})

    def _next(self, container: Json, status: Json, *, init: bool) -> Json:
        if "waiting" in status["state"]:
            return self._start(container, status, init)
        if "running" in status["state"]:
            return self._run(container, status, init)
        return status

    def _start(self, container: Json, status: Json, init: bool) -> Json:
        image, restarts = container.get("image", ""), status["restartCount"]
        if fate := self._fates.find(Pending, self._pod):
            message = f'Back-off pulling image "{image}"' if fate.effect.reason == "ImagePullBackOff" else ""
            return _in_state(status, "waiting", without_empty({"reason": fate.effect.reason, "message": message}))
        if container["name"] in self._config_errors:
            error = self._config_errors[container["name"]]
            return _in_state(status, "waiting", {"reason": "CreateContainerConfigError", "message": error})
        if last_run := status.get("lastState", EMPTY).get("terminated"):
            if not self._has_come(self._time(last_run.get("finishedAt")) + _back_off(restarts)):
                return status
            restarts += 1
        run = "containerd://" + _digest(f"{self._pod.uid}/{container['name']}/{restarts}")
        status = {**status, "image": image, "imageID": _image_id(image), "containerID": run, "restartCount": restarts}
        running = {"startedAt": format_time(self._now)}
        return _in_state(status, "running", running, ready=self._is_ready(container, init))

    def _run(self, container: Json, status: Json, init: bool) -> Json:
        if (code := self._machines.exit_code(self._pod)) is not None:
            return self._stopped(status, code)
        ending, when = self._ending(container, status, init)
        if not self._has_come(when):
            if container.get("image", "") != status["image"]:
                return self._to_restart(self._stopped(status, 0))
            return {**status, "ready": self._is_ready(container, init)}
        stopped = self._stopped(status, ending.code, ending.message)
        policy = container.get("restartPolicy") or self._spec.get("restartPolicy", "Always")
        if init and not is_sidecar(container):
            stopped["ready"] = ending.code == 0
            policy = "Never" if policy == "Never" else "OnFailure"
        restarts = policy == "Always" or (policy == "OnFailure" and ending.code != 0)
        return self._to_restart(stopped) if restarts and not self._pod.deleting else stopped

    def _ending(self, container: Json, status: Json, init: bool) -> tuple[Exit, float]:
        """How this run of a container ends, and when."""
        name, started = container["name"], self._time(status["state"]["running"].get("startedAt"))

        def applies(ending: Exit) -> bool:
            named = ending.container == name or not (ending.container or init)
            return named and ending.ends_run(self._pod.uid, name, status["restartCount"])

        if fate := self._fates.find(Exit, self._pod, applies):
            return fate.effect, max(started, fate.since) + fate.effect.after
        if init:
            return Exit(0), math.inf if is_sidecar(container) else started
        return Exit(0), started + self._job_seconds

    def _is_ready(self, container: Json, init: bool) -> bool:
        if init and not is_sidecar(container):
            return False
        return not self._fates.find(Unready, self._pod, lambda unready: unready.container in ("", container["name"]))

    def _stopped(self, status: Json, code: int, message: str = "") -> Json:
        if "running" not in status["state"]:
            return status
        details = {
            "reason": "Error" if code else "Completed",
            "message": message,
            "startedAt": status["state"]["running"].get("startedAt"),
            "finishedAt": format_time(self._now),
            "containerID": status.get("containerID"),
        }
        return _in_state(status, "terminated", {"exitCode": code, **without_empty(details)})

    def _to_restart(self, stopped: Json) -> Json:
        pod, seconds = self._pod, _back_off(stopped["restartCount"])
        message = f"back-off {seconds}s restarting failed container={stopped['name']} pod={pod.name}_{pod.namespace}"
        waiting = {"reason": "CrashLoopBackOff", "message": f"{message}({pod.uid})"}
        return _in_state({**stopped, "lastState": stopped["state"]}, "waiting", waiting)

    def _time(self, text: str | None) -> float:
        return parse_time(text or self._pod.metadata.creation_timestamp)

    def _has_come(self, when: float) -> bool:
        if when > self._now:
            self.due = min(self.due, when)
        return when <= self._now


def _in_state(status: Json, state: str, details: Json, *, ready: bool = False) -> Json:
    return {**status, "state": {state: details}, "ready": ready, "started": state == "running"}


def _given_up(status: Json) -> Json:
    """A container that was waiting when its pod ended."""
    if "waiting" not in status["state"]:
        return status
    never_ran = {"exitCode": KILLED, "reason": "ContainerStatusUnknown"}
    return _in_state(status, "terminated", status.get("lastState", EMPTY).get("terminated", never_ran))


def _back_off(restarts: int) -> int:
    """The first restart is immediate."""
    return min(_FIRST_BACK_OFF << min(restarts - 1, 5), _LONGEST_BACK_OFF) if restarts else 0


@lru_cache(maxsize=256)
def _image_id(image: str) -> str:
    """KubeVirt migrates a guest only if its container disks report a digest."""
    if "@" in image:
        return image
    repository, _, tag = image.rpartition(":")
    return f"{repository if repository and '/' not in tag else image}@sha256:{_digest(image)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
