"""Runs a command as an operator.

- It and its children form a process group, which ends with the test, or with this process however that ends.
- If it ends sooner, the test fails at its current or next wait.
"""

from __future__ import annotations

import os
import shlex
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from kvtest.api.errors import UsageError
from kvtest.api.wire import Caller
from kvtest.clients.own_cluster import CLUSTER_VARIABLES
from kvtest.operators.host import Host
from kvtest.operators.process_group import ProcessGroup
from kvtest.operators.program import Program, ProgramEnded

_GRACE_SECONDS = 5
_MOST_OUTPUT_BYTES = 1 << 20
_LINES_QUOTED = 30


class Command(Program):
    def __init__(
        self,
        host: Host,
        caller: Caller,
        arguments: Sequence[str],
        *,
        env: Mapping[str, object] | None = None,
        cwd: str | Path | None = None,
    ) -> None:
        self.name = caller.name
        self._host = host
        self._stopping = False
        self._final_output: str | None = None
        variables = {name: value for name, value in os.environ.items() if name not in CLUSTER_VARIABLES}
        variables |= {"PYTHONUNBUFFERED": "1", "KUBECONFIG": str(host.endpoint.kubeconfig_as(caller))}
        variables |= {name: str(value) for name, value in (env or {}).items()}
        with ExitStack() as cleanup:
            self._log = cleanup.enter_context(tempfile.TemporaryFile("a+b", prefix="kvtest-"))
            self._group = cleanup.enter_context(closing(ProcessGroup()))
            try:
                self._process = self._group.start(arguments, self._log, env=variables, cwd=cwd)
            except OSError as error:
                raise UsageError(f"cannot start {shlex.join(arguments)}: {error}") from None
            self._cleanup = cleanup.pop_all()
        self._watcher = threading.Thread(target=self._watch, name=f"kvtest-{self.name}", daemon=True)
        self._watcher.start()

    @property
    def output(self) -> str:
        if self._final_output is not None:
            return self._final_output
        start = max(0, os.fstat(self._log.fileno()).st_size - _MOST_OUTPUT_BYTES)
        return os.pread(self._log.fileno(), _MOST_OUTPUT_BYTES, start).decode(errors="replace")

    def stop(self) -> None:
        if self._stopping:
            return
        self._stopping = True
        with self._cleanup:
            self._group.terminate()
            self._watcher.join(_GRACE_SECONDS)
            self._group.close()
            self._watcher.join()
            self._final_output = self.output

    def _watch(self) -> None:
        status = self._process.wait()
        if self._stopping:
            return
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        lines = self.output.splitlines()[-_LINES_QUOTED:]
        said = "\n  ".join(["Its output ends:", *lines]) if lines else "It printed nothing."
        advice = "" if status else " If it is meant to end, use subprocess.run with cluster.kubeconfig."
        self._host.fail(ProgramEnded(f"{self.name} {how} before the test ended.{advice} {said}"))
