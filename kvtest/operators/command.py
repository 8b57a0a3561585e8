"""Runs a command as an operator.

- It and its children form a process group, which ends with the test, or with this process however that ends.
- If it ends sooner by itself, the test fails at its current or next wait.
- All its lives write to one `output`.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kvtest.api.errors import UsageError
from kvtest.api.wire import Caller
from kvtest.clients.own_cluster import CLUSTER_VARIABLES
from kvtest.operators.host import Host
from kvtest.operators.log import Log
from kvtest.operators.process_group import ProcessGroup
from kvtest.operators.program import ProgramEnded
from kvtest.operators.real_time import Access, Activity, RealTimeProgram

_GRACE_SECONDS = 5
_MOST_OUTPUT_BYTES = 1 << 20
_LINES_QUOTED = 30
_NAMES_THE_KUBECONFIG = re.compile(r"([-\w.]+=)?\{kubeconfig\}")
"""Only a whole argument or a whole value: scripts and templates have braces of their own."""
_GO_PANIC = re.compile(r"^panic: runtime error", re.MULTILINE)
_KOPF_IS_READY = "Initial authentication has finished"
_KOPF_ERROR = re.compile(r"^\[[^]\n]+\] \S+ +\[(?:ERROR|CRITICAL) *\] (.{1,300})", re.MULTILINE)
_LOOK_SECONDS = 0.1


class _Life(NamedTuple):
    group: ProcessGroup
    watcher: threading.Thread
    output_start: int


class Command(RealTimeProgram):
    is_command = True

    def __init__(
        self,
        host: Host,
        caller: Caller,
        arguments: Sequence[str],
        *,
        env: Mapping[str, object] | None = None,
        cwd: str | Path | None = None,
    ) -> None:
        super().__init__(caller)
        self._host = host
        self._arguments = arguments
        self._inherited = {name: value for name, value in os.environ.items() if name not in CLUSTER_VARIABLES}
        self._env = {"PYTHONUNBUFFERED": "1", "KUBECONFIG": "{kubeconfig}", **(env or {})}
        self._cwd = Path(cwd or "").absolute()
        self._log = tempfile.TemporaryFile("a+b", prefix="kvtest-")  # noqa: SIM115
        self._final_output: str | None = None
        self._changing_life = threading.Lock()
        self._life: _Life | None = None

    @property
    def output(self) -> str:
        return self._output_from(0) if self._final_output is None else self._final_output

    def begin(self, access: Access) -> None:
        arguments = [_filled(word, access.kubeconfig) for word in self._arguments]
        env = self._inherited | {name: _filled(str(value), access.kubeconfig) for name, value in self._env.items()}
        with self._changing_life, ExitStack() as on_failure:
            if self.is_stopping:
                return
            group, output_start = on_failure.enter_context(closing(ProcessGroup())), self._output_size()
            try:
                process = group.start(arguments, self._log, env=env, cwd=self._cwd)
            except OSError as error:
                raise UsageError(f"cannot start {shlex.join(self._arguments)}: {error}") from None
            on_failure.pop_all()
            watcher = threading.Thread(
                target=self._watch, args=(process, group), name=f"kvtest-{self.name}", daemon=True
            )
            self._life = _Life(group, watcher, output_start)
            watcher.start()

    def kill(self) -> None:
        with self._changing_life:
            life, self._life = self._life, None
            if life:
                life.group.close()
                life.watcher.join()

    def set_paused(self, paused: bool) -> None:
        with self._changing_life:
            if self._life:
                self._life.group.set_paused(paused)

    def activity(self) -> Activity:
        life = self._life
        return life.group.activity() if life else Activity()

    def stop(self) -> None:
        with self._changing_life:
            if self.is_stopping:
                return
            self.is_stopping = True
        with self._log, self.around_stop():
            if life := self._life:
                life.group.terminate()
                life.group.set_paused(False)
                life.watcher.join(_GRACE_SECONDS)
            self.kill()
            self._final_output = self.output

    def _output_size(self) -> int:
        return os.fstat(self._log.fileno()).st_size

    def _output_from(self, start: int) -> str:
        start = max(start, self._output_size() - _MOST_OUTPUT_BYTES)
        return os.pread(self._log.fileno(), _MOST_OUTPUT_BYTES, start).decode(errors="replace")

    def _await_exit(self, process: subprocess.Popen[bytes]) -> int:
        return process.wait()

    def _watch(self, process: subprocess.Popen[bytes], group: ProcessGroup) -> None:
        status, life = self._await_exit(process), self._life
        if self.is_stopping or life is None or life.group is not group:
            return
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        if status > 0 and not _GO_PANIC.search(self._output_from(life.output_start)) and self.excuses_exit(how):
            return
        lines = self.output.splitlines()[-_LINES_QUOTED:]
        said = "\n  ".join(["Its output ends:", *lines]) if lines else "It printed nothing."
        advice = "" if status else " If it is meant to end, use subprocess.run with cluster.kubeconfig."
        self._host.fail(ProgramEnded(f"{self.name} {how} before the test ended.{advice} {said}"))


class KopfCommand(Command):
    """`kopf run`, which counts as busy until its startup handlers are done, even while they sleep.

    The errors in its output go on the timeline.
    """

    is_awaited_at_start = True
    _ready_life: _Life | None = None
    _bytes_searched = 0

    @cached_property
    def _errors(self) -> Log:
        return Log(self.name, lambda name, text: self._host.timeline.note(name, "error", text))

    def errors(self) -> list[str]:
        return self._errors.errors()

    def activity(self) -> Activity:
        life = self._life
        if life and life is not self._ready_life and life.watcher.is_alive():
            if _KOPF_IS_READY not in self._output_from(life.output_start):
                return Activity(is_busy=True)
            self._ready_life = life
        return super().activity()

    def _await_exit(self, process: subprocess.Popen[bytes]) -> int:
        while True:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_LOOK_SECONDS)
            lines, end, _ = os.pread(self._log.fileno(), _MOST_OUTPUT_BYTES, self._bytes_searched).rpartition(b"\n")
            self._bytes_searched += len(lines + end)
            for error in _KOPF_ERROR.findall(lines.decode(errors="replace")):
                self._errors.add_error(error)


def _filled(word: str, kubeconfig: Path) -> str:
    return word.replace("{kubeconfig}", str(kubeconfig)) if _NAMES_THE_KUBECONFIG.fullmatch(word) else word
