"""Programs that end together: when their group is closed, or with this process however that ends.

The children that they start end with them. A closed group stays closed, so a restart takes a new one.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO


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
            self._warden.stdout.read()  # from here on the warden survives the signal
            self._signal(signal.SIGTERM)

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
