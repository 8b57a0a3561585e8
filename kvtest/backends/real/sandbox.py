"""A temporary folder and the programs that run in it. Neither outlives this process, even if it is killed."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

_LOG_TAIL = 1500


class Program:
    def __init__(self, command: list[str], log: Path, group: int) -> None:
        self._log = log
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=log.parent, process_group=group
            )

    def check_alive(self) -> None:
        if (code := self._process.poll()) is not None:
            tail = self._log.read_text(errors="replace")[-_LOG_TAIL:]
            raise ChildProcessError(f"{self._log.stem} ended with status {code}. Its log ends:\n{tail}")

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def pid(self) -> int:
        return self._process.pid

    def freeze(self) -> None:
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


class Sandbox:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="kvtest-"))
        self._programs: list[Program] = []
        self._warden = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("warden.py"), self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    def run(self, program: Path, flags: dict[str, object]) -> Program:
        command = [str(program), *(f"--{name}={value}" for name, value in flags.items())]
        self._programs.append(Program(command, self.folder / f"{program.name}.log", self._warden.pid))
        return self._programs[-1]

    def write(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def close(self) -> None:
        while self._programs:
            self._programs.pop().kill()
        shutil.rmtree(self.folder, ignore_errors=True)
        if self._warden.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._warden.pid, signal.SIGKILL)
            self._warden.communicate()


def free_ports(count: int) -> list[int]:
    """Ports that were free a moment ago."""
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
