from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

from kvtest.fakes.transports import upgraded


def test_a_flood_that_nobody_reads_does_not_hold_up_the_thread_that_ends_it():
    pipe = upgraded._Pipe(Mock())
    for _ in range(upgraded._MOST_WAITING):
        pipe.send(b"output")

    with ThreadPoolExecutor(1) as other:
        try:
            other.submit(pipe.end).result(timeout=10)
        finally:
            assert pipe._next_message() == b"output"  # makes room, so that a failure does not hang
