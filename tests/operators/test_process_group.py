import os
import signal
import subprocess
import sys
from contextlib import closing

from kvtest.operators.process_group import ProcessGroup

WITH_A_CHILD = ["sh", "-c", "sleep 600 & echo started; wait"]


def test_closing_kills_children_too():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as output:
        with closing(ProcessGroup()) as group, os.fdopen(writing, "wb") as sink:
            member = group.start(WITH_A_CHILD, sink)
            assert output.readline() == b"started\n"
        assert output.read() == b""  # nobody holds the pipe any more
    assert member.returncode == -signal.SIGKILL
    group.close()
    group.terminate()


def test_the_group_ends_with_a_parent_that_is_killed_after_asking_it_to_end():
    parent = """
import os, signal, sys
from kvtest.operators.process_group import ProcessGroup
signal.signal(signal.SIGTERM, signal.SIG_IGN)  # which the program inherits
group = ProcessGroup()
group.start(["sleep", "600"], sys.stdout.buffer)
group.terminate()
os.kill(os.getpid(), signal.SIGKILL)
"""
    ended = subprocess.run([sys.executable, "-c", parent], stdout=subprocess.PIPE, timeout=60, check=False)
    assert ended.returncode == -signal.SIGKILL  # and the program has let go of the pipe
