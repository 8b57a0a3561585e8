"""The logs of containers, which a real server fetches from the kubelet and a simulated kubelet leaves here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import Json
from kvtest.api.syntax.times import format_time, parse_time
from kvtest.api.wire import Response
from kvtest.fakes.apiserver.requests import options
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.subresources import containers
from kvtest.schema import fields
from kvtest.schema.fields import quote

_MOST_LINES = 10_000
_PULL_PROBLEMS = {"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}

Line: TypeAlias = tuple[float, str]


class _Log:
    def __init__(self) -> None:
        self._kept: tuple[int, list[Line]] = (0, [])
        """How many lines have been dropped, and the rest. The list only ever grows, so readers need no lock."""

    def extend(self, new: Iterable[Line]) -> None:
        dropped, lines = self._kept
        lines.extend(new)
        if len(lines) > 2 * _MOST_LINES:
            self._kept = (dropped + len(lines) - _MOST_LINES, lines[-_MOST_LINES:])

    def after(self, position: int) -> tuple[list[Line], int]:
        """The lines that follow so many, and the position after those."""
        dropped, lines = self._kept
        end = len(lines)
        return lines[max(position - dropped, end - _MOST_LINES, 0) : end], dropped + end

    def redate(self, seconds: float) -> None:
        dropped, lines = self._kept
        self._kept = (dropped, [(time + seconds, text) for time, text in lines])


class Follower:
    """A reader of one run of a container. `wake` is called when it has more to take, or the run has ended."""

    def __init__(self, pod: Json, container: str, position: int, wake: Callable[[], None]) -> None:
        self.pod = pod
        self.container = container
        self.wake = wake
        self.log = _Log()
        self.has_ended = False
        self._position = position

    @property
    def is_behind(self) -> bool:
        return bool(self.log.after(self._position)[0])

    def take(self) -> list[Line]:
        lines, self._position = self.log.after(self._position)
        return lines


class Logs:
    """Each container keeps its last lines, until its pod goes."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._logs: dict[str, dict[str, _Log]] = {}
        self._followers: dict[Follower, None] = {}

    def append(self, pod: Json, container: str, text: str) -> None:
        log = self._log(pod, container)
        log.extend((self._now(), line) for line in text.splitlines())
        for follower in list(self._followers):
            if follower.log is log:
                follower.wake()

    def redate(self, seconds: float) -> None:
        for logs in self._logs.values():
            for log in logs.values():
                log.redate(seconds)

    def follow(self, follower: Follower, pod: Json | None) -> None:
        """`pod` is the follower's, as it is now."""
        if pod:
            follower.log = self._log(pod, follower.container)
        follower.has_ended = containers.has_ended(follower.pod, pod, follower.container)
        if not follower.has_ended:
            self._followers[follower] = None

    def unfollow(self, follower: Follower) -> None:
        self._followers.pop(follower, None)

    def saw_change(self, old: Json, new: Json | None) -> None:
        if not new:
            self._logs.pop(old["metadata"]["uid"], None)
        for follower in list(self._followers) if self._followers else ():
            is_its_pod = follower.pod["metadata"]["uid"] == old["metadata"]["uid"]
            if is_its_pod and containers.has_ended(follower.pod, new, follower.container):
                self.unfollow(follower)
                follower.has_ended = True
                follower.wake()

    def read(self, call: Call) -> Response:
        """The text is the body's `log`. If there may be more to follow, the body has what a `Follower` takes too."""
        pod, params = call.require(), call.request.params
        _check_limits(call)
        container = containers.named(pod, params.get("container", ""))
        if "nodeName" not in pod["spec"]:
            return call.reply(204, {"log": ""})
        if options.flag(params, "previous"):
            name = pod["metadata"]["name"]
            raise BadRequest(f"previous terminated container {quote(container)} in pod {quote(name)} not found")
        _require_started(pod, container)
        since = _since(call)
        kept, position = self._logs.get(pod["metadata"]["uid"], {}).get(container, _Log()).after(0)
        lines = [each for each in kept if each[0] >= since]
        if (tail := options.integer(params, "tailLines")) is not None:
            lines = lines[max(len(lines) - tail, 0) :]
        text = as_text(lines, params).encode()[: options.integer(params, "limitBytes")].decode(errors="ignore")
        if options.flag(params, "follow") and "running" in containers.state(pod, container):
            return call.reply(200, {"log": text, "pod": pod, "container": container, "position": position})
        return call.reply(200, {"log": text})

    def _log(self, pod: Json, container: str) -> _Log:
        return self._logs.setdefault(pod["metadata"]["uid"], {}).setdefault(container, _Log())


def as_text(lines: Iterable[Line], params: Mapping[str, str]) -> str:
    is_stamped = options.flag(params, "timestamps")
    return "".join(f"{format_time(time)} {line}\n" if is_stamped else f"{line}\n" for time, line in lines)


def _require_started(pod: Json, container: str) -> None:
    status = containers.status_of(pod, container)
    if not status.get("lastState") and (reason := status.get("state", {}).get("waiting", {}).get("reason")):
        subject = f"container {quote(container)} in pod {quote(pod['metadata']['name'])}"
        raise BadRequest(f"{subject} is waiting to start: {_PULL_PROBLEMS.get(reason, reason)}")


def _check_limits(call: Call) -> None:
    problems = []
    for name, least in (("tailLines", 0), ("limitBytes", 1), ("sinceSeconds", 1)):
        if (value := options.integer(call.request.params, name)) is not None and value < least:
            problems.append(fields.Invalid(name, value, f"must be greater than {'0' if least else 'or equal to 0'}"))
    if problems:
        raise fields.refusal("", "PodLogOptions", call.request.name, problems)


def _since(call: Call) -> float:
    params = call.request.params
    if (seconds := options.integer(params, "sinceSeconds")) is not None:
        return call.context.now - seconds
    try:
        return parse_time(params["sinceTime"]) if "sinceTime" in params else float("-inf")
    except ValueError:
        raise BadRequest(f"sinceTime: cannot parse {quote(params['sinceTime'])} as a time") from None
