"""An exec or an attach, as the test's handler sees it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from subprocess import CompletedProcess
from typing import Any, Protocol, TypeAlias

from kvtest.api.core import Pod
from kvtest.api.errors import UsageError
from kvtest.api.masking import safe


@dataclass(frozen=True)
class ExecResult:
    """What a handler returns when the output alone is not enough."""

    stdout: str | bytes = ""
    stderr: str | bytes = ""
    exit_code: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.exit_code, int) or not 0 <= self.exit_code <= 255:
            raise UsageError(f"an exit code is from 0 to 255, not {self.exit_code!r}")
        for output in (self.stdout, self.stderr):
            if not isinstance(output, str | bytes):
                raise UsageError(f"a command's output is text or bytes, not {type(output).__name__}")


class Terminal(Protocol):
    def read_all(self) -> bytes: ...

    def read_line(self) -> bytes: ...

    def write(self, result: ExecResult) -> None: ...


class ExecCall:
    """One exec or attach. It is handed to the handler, and kept in `cluster.kubernetes.execs`."""

    def __init__(self, pod: Pod, container: str, command: list[str], *, tty: bool, by: str, terminal: Terminal) -> None:
        self.pod = pod
        self.container = container
        self.command = command
        """Empty for an attach."""
        self.tty = tty
        self.by = by
        """The caller's name, as on the timeline."""
        self.exit_code: int | None = None
        """None until the command has ended."""
        self._terminal = terminal

    @property
    def stdin(self) -> bytes:
        """All of the standard input. In the handler, this waits until the client has closed it or hung up."""
        return self._terminal.read_all()

    def readline(self) -> bytes:
        """Waits for the next line of the standard input. Empty at its end."""
        return self._terminal.read_line()

    def write(self, stdout: str | bytes = "", *, stderr: str | bytes = "") -> None:
        """Sends output now, before the handler returns."""
        self._terminal.write(ExecResult(stdout, stderr))

    def __repr__(self) -> str:
        return safe(f"<ExecCall {self.command} in {self.pod.key}, container {self.container}, by {self.by}>")


Handler: TypeAlias = Callable[[ExecCall], str | bytes | ExecResult | CompletedProcess[Any] | None]
