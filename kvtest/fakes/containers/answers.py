"""Connects each exec, attach and port-forward to what the test has decreed for it, and keeps the record.

Whatever is connected to a container ends when that container does.
"""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from kvtest.api.answers import require_plain
from kvtest.api.core import Pod
from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json
from kvtest.fakes.actors.fates import Fates
from kvtest.fakes.apiserver import ApiServer, Commit
from kvtest.fakes.apiserver.http.upgrades import TUNNEL
from kvtest.fakes.apiserver.subresources import containers
from kvtest.fakes.apiserver.subresources.sessions import Session, Target, refuse_unscripted, unscripted_port
from kvtest.fakes.containers.calls import ExecCall, Handler
from kvtest.fakes.containers.channels import CommandOverChannels, PortsOverChannels
from kvtest.fakes.containers.commands import Command
from kvtest.fakes.containers.forwards import Forward, PortForward
from kvtest.fakes.containers.spdy_streams import CommandOverSpdy, PortsOverSpdy


@dataclass(frozen=True)
class Answer:
    subresource: str
    handler: Handler
    container: str


@dataclass(frozen=True)
class Listener:
    port: int
    local_port: int


class Answers:
    def __init__(
        self,
        server: ApiServer,
        fates: Fates,
        *,
        note: Callable[[str, str], None],
        warn: Callable[[str, str], None],
        fail: Callable[[BaseException], None],
    ) -> None:
        """`note` and `warn` take who called, and a text."""
        self.execs: list[ExecCall] = []
        self.port_forwards: list[PortForward] = []
        self._server = server
        self._fates = fates
        self._note = note
        self._warn = warn
        self._fail = fail
        self._connected: dict[Command | Forward, Target] = {}
        server.open_session = self._session
        server.observe(self._saw_commit)

    @staticmethod
    def for_command(subresource: str, handler: Handler, container: str) -> Answer:
        if not callable(handler):
            raise UsageError(f"on_{subresource} takes a function of the call, such as `lambda call: {handler!r:.60}`")
        require_plain(handler, f"the handler of on_{subresource}")
        return Answer(subresource, handler, container)

    @staticmethod
    def for_port(port: int, local_port: int) -> Listener:
        for number in (port, local_port):
            if not isinstance(number, int) or not 0 < number < 65536:
                raise UsageError(
                    f"a port is a number from 1 to 65535, not {number!r}. A forward leads only to 127.0.0.1"
                )
        return Listener(port, local_port)

    def saw_start(self, command: Command) -> None:
        self.execs.append(command.call)
        self._connected[command] = command.target
        self._note(command.call.by, _describe(command))

    def saw_end(self, command: Command, failure: BaseException | None) -> None:
        self._connected.pop(command, None)
        if failure:
            self._fail(failure)
        if failure or command.call.exit_code:
            how = f"its handler raised {type(failure).__name__}" if failure else f"exit code {command.call.exit_code}"
            self._note(command.call.by, f"{_describe(command)}: {how}")

    def _session(self, target: Target) -> Session:
        if target.request.subresource == "portforward":
            return self._forwarding(target)

        def fits(answer: Answer) -> bool:
            return answer.subresource == target.request.subresource and answer.container in ("", target.container)

        fate = self._fates.find(Answer, Pod(target.pod), fits)
        if fate is None:
            refuse_unscripted(target)
        command = Command(target, fate.effect.handler, self)
        return CommandOverChannels(command) if target.is_websocket else CommandOverSpdy(command)

    def _forwarding(self, target: Target) -> Session:
        """Over SPDY, a client names a port only with each connection that it makes."""
        ports = target.request.body.get("ports", ())
        known = {fate.effect.port for fate in self._fates.every(Listener, Pod(target.pod))}
        if not known or (ports and known.isdisjoint(ports)):
            refuse_unscripted(target)
        if target.is_websocket and target.protocol != TUNNEL:
            return PortsOverChannels(target.protocol, ports, partial(self._dial, target))
        return PortsOverSpdy(partial(self._dial, target))

    def _dial(self, target: Target, port: int) -> Forward:
        pod, by = Pod(target.pod), target.request.caller.name
        failed = f"error forwarding port {port} to pod {pod.name}, uid {pod.uid}"
        if not any(obj["metadata"]["uid"] == pod.uid and containers.any_is_running(obj) for obj in self._pods()):
            raise ConnectionError(f"{failed}: the pod is not running")
        fate = self._fates.find(Listener, pod, lambda listener: listener.port == port)
        if fate is None:
            self._warn(by, unscripted_port(target, port))
            raise ConnectionError(f"{failed}: {unscripted_port(target, port)}")
        self.port_forwards.append(PortForward(pod, port, by))
        story = f"port-forward to Pod {pod.key}, port {port}"
        try:
            forward = Forward(fate.effect.local_port, self._forget)
        except OSError as error:
            self._note(by, f"{story}: {error}")
            raise ConnectionError(f"{failed}: dial tcp4 127.0.0.1:{port}: connect: connection refused") from None
        self._note(by, story)
        self._connected[forward] = target
        return forward

    def _pods(self) -> list[Json]:
        return list(self._server.objects("v1", "pods"))

    def _forget(self, forward: Forward) -> None:
        self._connected.pop(forward, None)

    def _saw_commit(self, commit: Commit) -> None:
        for connected, target in list(self._connected.items()):
            is_its_pod = commit.old and commit.old["metadata"]["uid"] == target.pod["metadata"]["uid"]
            if is_its_pod and containers.has_ended(target.pod, commit.new, target.container):
                self._connected.pop(connected, None)
                self._server.after_commit(connected.kill)


def _describe(command: Command) -> str:
    call = command.call
    place = f"Pod {call.pod.key}, container {call.container}"
    if command.target.request.subresource == "attach":
        return f"attach to {place}"
    return f"exec in {place}: {shlex.join(call.command)}"
