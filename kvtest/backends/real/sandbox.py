"""A temporary folder and the programs that run in it. Neither outlives this process, even if it is killed."""

from __future__ import annotations

import shutil
import signal
import socket
import tempfile
from contextlib import ExitStack
from pathlib import Path

from kvtest.operators.process_group import ProcessGroup

_LOG_TAIL = 1500


class Daemon:
    """One running server, such as etcd."""

    def __init__(self, command: list[str], log: Path, group: ProcessGroup, env: dict[str, str] | None) -> None:
        self._log = log
        with log.open("wb") as output:
            self._process = group.start(command, output, env=env, cwd=log.parent)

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
        self._group = ProcessGroup(self.folder)

    def run(self, program: Path, flags: dict[str, object], env: dict[str, str] | None = None) -> Daemon:
        command = [str(program), *(f"--{name}={value}" for name, value in flags.items())]
        return Daemon(command, self.folder / f"{program.name}.log", self._group, env)

    def write(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def close(self) -> None:
        self._group.close()
        shutil.rmtree(self.folder, ignore_errors=True)


def free_ports(count: int) -> list[int]:
    """Ports that were free a moment ago."""
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
