"""A handler, run as if it were a command in a container.

- With no standard input, it runs on the thread that starts it.
- Otherwise it has a thread of its own, so that it can wait for input. Whoever starts or feeds it waits until it has
  ended or wants more, so the two never run at once, and virtual time stays repeatable.
- What it raises fails the test, and the client is told of an internal error.
"""

from __future__ import annotations

import json
import subprocess
import threading
from typing import Protocol

from kvtest.api.core import Pod
from kvtest.api.errors import UsageError
from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.subresources.sessions import Target
from kvtest.fakes.containers.calls import ExecCall, ExecResult, Handler
from kvtest.fakes.loop.turn import NO_COMPANY

STDIN, STDOUT, STDERR, STATUS = range(4)
_PIECE = 32 * 1024
"""Some clients refuse a large message, and a real container's output comes in pieces of this size too."""


class Output(Protocol):
    def write(self, channel: int, data: bytes) -> None: ...

    def end(self) -> None: ...


class Witness(Protocol):
    def saw_start(self, command: Command) -> None: ...

    def saw_end(self, command: Command, failure: BaseException | None) -> None: ...


class Command:
    def __init__(self, target: Target, handler: Handler, witness: Witness) -> None:
        self.target = target
        wanted = target.request.body
        self.call = ExecCall(
            Pod(target.pod),
            target.container,
            list(wanted.get("command", ())),
            tty="tty" in wanted,
            by=target.request.caller.name,
            terminal=self,
        )
        asked = {STDIN: "stdin" in wanted, STDOUT: "stdout" in wanted, STDERR: "stderr" in wanted and not self.call.tty}
        self.channels = [channel for channel in asked if asked[channel]]
        self._handler = handler
        self._witness = witness
        self._output: Output | None = None
        self._input = bytearray()
        self._read_to = 0
        self._is_input_closed = STDIN not in self.channels
        self._thread: threading.Thread | None = None
        self._turn = threading.Condition()
        self._is_running = False
        self._has_returned = False

    # The client's side

    def start(self, output: Output) -> None:
        self._output = output
        self._witness.saw_start(self)
        if self._is_input_closed:
            self._run()
            return
        self._thread = threading.Thread(target=self._run, name="kvtest-exec", daemon=True)
        NO_COMPANY.add(self._thread)
        with self._turn:
            self._is_running = True
            self._thread.start()
            self._turn.wait_for(lambda: not self._is_running)

    def feed(self, data: bytes) -> None:
        if not self._is_input_closed:
            self._input += data
            self._resume()

    def close_input(self) -> None:
        self._is_input_closed = True
        self._resume()

    def kill(self) -> None:
        """Its container has ended. The handler is told when the client hangs up, as the end of its input."""
        self._finish(137)

    # The handler's side

    def read_all(self) -> bytes:
        while self._wait_for_input():
            pass
        return bytes(self._input)

    def read_line(self) -> bytes:
        start = searched = self._read_to
        while (end := self._input.find(b"\n", searched)) < 0:
            searched = len(self._input)
            if not self._wait_for_input():
                break
        self._read_to = len(self._input) if end < 0 else end + 1
        return bytes(self._input[start : self._read_to])

    def write(self, result: ExecResult) -> None:
        for channel, text in ((STDOUT, result.stdout), (STDOUT if self.call.tty else STDERR, result.stderr)):
            data = text.encode() if isinstance(text, str) else text
            if (output := self._output) and channel in self.channels:
                for start in range(0, len(data), _PIECE):
                    output.write(channel, data[start : start + _PIECE])

    def _run(self) -> None:
        failure = None
        try:
            result = _as_result(self._handler(self.call))
            self.write(result)
            self._finish(result.exit_code)
        except BaseException as error:  # pytest's own outcomes are not Exceptions
            failure = error
        self._witness.saw_end(self, failure)
        if failure:
            message = f"Internal error occurred: the test's handler raised {type(failure).__name__}"
            self._report({"status": "Failure", "message": message, "reason": "InternalError", "code": 500})
        with self._turn:
            self._is_running, self._has_returned = False, True
            self._turn.notify_all()

    def _resume(self) -> None:
        with self._turn:
            if self._thread and not self._has_returned:
                self._is_running = True
                self._turn.notify_all()
                self._turn.wait_for(lambda: not self._is_running)

    def _wait_for_input(self) -> bool:
        """False if there will be no more, or if it is not the handler that asks."""
        if self._is_input_closed or threading.current_thread() is not self._thread:
            return False
        with self._turn:
            self._is_running = False
            self._turn.notify_all()
            self._turn.wait_for(lambda: self._is_running)
        return True

    def _finish(self, code: int) -> None:
        if self._output:
            self.call.exit_code = code
            self._report(_failure(code) if code else {"status": "Success"})

    def _report(self, status: Json) -> None:
        output, self._output = self._output, None
        if not output:
            return
        if self.target.protocol.startswith(("v4.", "v5.")):
            output.write(STATUS, json.dumps({"metadata": {}} | status, separators=(",", ":")).encode())
        elif "message" in status:  # the oldest protocols have only a failure's text
            output.write(STATUS, status["message"].encode())
        output.end()


def _failure(code: int) -> Json:
    return {
        "status": "Failure",
        "message": f"command terminated with non-zero exit code: command terminated with exit code {code}",
        "reason": "NonZeroExitCode",
        "details": {"causes": [{"reason": "ExitCode", "message": str(code)}]},
    }


def _as_result(answer: object) -> ExecResult:
    match answer:
        case ExecResult():
            return answer
        case None | str() | bytes():
            return ExecResult(answer or "")
        case subprocess.CompletedProcess(returncode=code):
            return ExecResult(answer.stdout or "", answer.stderr or "", code if code >= 0 else 128 - code)
    raise UsageError(
        f"a handler returned {type(answer).__name__}. Return the output as text or bytes, "
        "or kvtest.ExecResult(stdout, stderr, exit_code)"
    )
