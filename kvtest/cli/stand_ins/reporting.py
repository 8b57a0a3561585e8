"""Gets a stand-in's warnings to the person who runs the suite.

- Each is said once: on stderr, and in the file that `--warnings` names.
- envtest discards a server's stderr by default, and `go test` hides what a passing package prints. So if stderr leads
  nowhere, the first few also go to the stderr of `go test` or of the suite, where Linux shows it, or else to the
  terminal.
- Saying something never raises, and never waits for a reader of theirs.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kvtest.api.masking import safe

MOST_SHOWN = 10


class Reporter:
    def __init__(self, program: str, file: Path | None) -> None:
        self._prefix = f"kvtest's {program}: "
        self._file = file
        self._said: set[str] = set()
        self._unshown = 0
        self._saying = threading.Lock()
        self._is_hidden = os.path.samestat(os.fstat(2), Path(os.devnull).stat())

    def say(self, text: str, *, is_fatal: bool = False) -> None:
        with self._saying:
            if text in self._said:
                return
            self._said.add(text)
            line = f"{self._prefix}{safe(text)}\n"
            with suppress(OSError):
                sys.stderr.write(line)
            if self._file:
                _append(self._file, line, os.O_CREAT)
            if is_fatal or len(self._said) <= MOST_SHOWN:
                self._show(line)
            else:
                self._unshown += 1

    def close(self) -> None:
        if self._unshown:
            where = f"see {self._file}" if self._file else "`kvtest envtest --warnings FILE` keeps them all"
            self._show(safe(f"{self._prefix}and {self._unshown} more; {where}") + "\n")

    def _show(self, line: str) -> None:
        if self._is_hidden:
            any(_append(screen, line) for screen in _screens())


def _screens() -> Iterator[Path]:
    suite = Path(f"/proc/{os.getppid()}")
    with suppress(OSError):
        runner = Path("/proc", (suite / "stat").read_bytes().rpartition(b")")[2].split()[1].decode())
        stderr = (runner if (runner / "comm").read_bytes() == b"go\n" else suite) / "fd/2"
        # In a file, its owner would write over our lines.
        if not stderr.is_file() and not stderr.samefile(os.devnull):
            yield stderr
    yield Path("/dev/tty")


def _append(path: Path, line: str, flags: int = 0) -> bool:
    """In one write, since other suites' servers share the place."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK | os.O_NOCTTY | flags, 0o666)
        with os.fdopen(descriptor, "wb", buffering=0) as stream:
            return bool(stream.write(line.encode(errors="backslashreplace")))
    except OSError:
        return False
