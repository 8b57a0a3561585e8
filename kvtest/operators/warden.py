"""A program that outlives its parent just long enough to clean up after it, however the parent ended.

It leads the process group of the parent's programs. When its standard input closes, it kills that group and removes the
folder that it was given, if any.
"""

import os
import shutil
import signal
import sys
import time


def keep_watch(folder: str) -> None:
    for interruption in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(interruption, signal.SIG_IGN)
    os.close(sys.stdout.fileno())  # tells the parent that the group may now be signalled
    sys.stdin.buffer.read()
    group = os.getpid()
    if os.fork():
        os.wait()
        return
    os.setsid()  # out of the group that is about to die
    os.killpg(group, signal.SIGKILL)
    for _ in range(50):  # a dying server may still write a file
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            return
        time.sleep(0.1)


if __name__ == "__main__":
    keep_watch(sys.argv[1])
