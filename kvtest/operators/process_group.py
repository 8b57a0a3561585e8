"""Programs that end together: when their group is closed, or with this process however that ends.

The children that they start end with them. A closed group stays closed, so a restart takes a new one.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from kvtest.operators.real_time import Activity

CAN_SEE_THREADS = sys.platform == "linux"
_AT_WORK = (b"R", b"D")


class ProcessGroup:
    def __init__(self, folder: Path | None = None) -> None:
        """`folder` is removed if this process ends without having closed the group."""
        self._members: list[subprocess.Popen[bytes]] = []
        self._warden = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("warden.py"), folder or ""],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    @property
    def id(self) -> int:
        return self._warden.pid

    def await_warden(self) -> None:
        """From here on the warden survives a signal that asks the group to end."""
        if self._warden.stdout:
            self._warden.stdout.read()

    def start(
        self,
        arguments: Sequence[str],
        output: IO[bytes],
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | Path | None = None,
    ) -> subprocess.Popen[bytes]:
        member = subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=env,
            cwd=cwd,
            process_group=self._warden.pid,
        )
        self._members.append(member)
        return member

    def terminate(self) -> None:
        """Asks every program to end, and does not wait."""
        if self._warden.stdout and not self._warden.stdout.closed:
            self.await_warden()
            self._signal(signal.SIGTERM)

    def set_paused(self, paused: bool) -> None:
        self._signal(signal.SIGSTOP if paused else signal.SIGCONT)
        self._warden.send_signal(signal.SIGCONT)

    def activity(self) -> Activity:
        """Of all its processes together. Only Linux tells, and elsewhere they always look idle."""
        seconds = 0.0
        for pid in map(int, filter(str.isdecimal, os.listdir("/proc")) if CAN_SEE_THREADS else ()):  # noqa: PTH208
            with suppress(PermissionError, ProcessLookupError):  # it is somebody else's, or has just ended
                if pid != self._warden.pid and os.getpgid(pid) == self._warden.pid:
                    if (used := _seconds_used_if_asleep(pid)) is None:
                        return Activity(is_busy=True)
                    seconds += used
        return Activity(processor_seconds=seconds)

    def close(self) -> None:
        """Kills every program, and waits for those that were started here. Safe to repeat."""
        if self._warden.returncode is not None:
            return
        while self._members:
            member = self._members.pop()
            member.kill()  # it may have left the group
            member.wait()
        self._signal(signal.SIGKILL)
        self._warden.communicate()

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS answers the latter for a group of zombies
            os.killpg(self._warden.pid, number)


def _seconds_used_if_asleep(pid: int) -> float | None:
    try:
        for thread in Path(f"/proc/{pid}/task").iterdir():
            if (thread / "stat").read_bytes().rpartition(b")")[2].split(maxsplit=1)[0] in _AT_WORK:
                return None
        return time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid(3) numbers them
    except (OSError, IndexError):  # it is ending just now
        return None
