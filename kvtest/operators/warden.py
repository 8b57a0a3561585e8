"""A program that outlives its parent just long enough to clean up after it, however the parent ended.

It leads the process group of the parent's programs. When its standard input closes, it kills that group and removes the
folder that it was given, if any.
"""

import os
import shutil
import signal
import sys
import time
from pathlib import Path


def keep_watch(folder: Path | None) -> None:
    for interruption in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(interruption, signal.SIG_IGN)
    os.close(sys.stdout.fileno())  # tells the parent that the group may now be signalled
    sys.stdin.buffer.read()
    group = os.getpid()
    if os.fork():
        os.wait()
        return
    os.setsid()  # out of the group that is about to die
    os.killpg(group, signal.SIGKILL)
    if folder is None:
        return
    for _ in range(50):  # a dying server may still write a file
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            return
        time.sleep(0.1)


if __name__ == "__main__":
    keep_watch(Path(sys.argv[1]) if sys.argv[1] else None)
