import inspect
import threading
import warnings

import pytest

from kvtest.api.errors import KvtestWarning


def test_a_warning_is_issued_once_and_is_on_the_timeline(cluster):
    with warnings.catch_warnings(record=True, action="always") as issued:
        cluster.timeline.warn("someone", "mind the gap")
        cluster.timeline.warn("someone", "mind the gap")
    assert [(each.category, str(each.message)) for each in issued] == [(KvtestWarning, "mind the gap")]
    assert str(cluster.timeline).count("someone  WARNING  mind the gap") == 1


@pytest.mark.kvtest_needs("deterministic-loop")  # elsewhere the controller runs before the test waits
def test_a_warning_names_the_line_of_the_test_even_from_a_controller(cluster, make):
    cluster.start(lambda obj: cluster.timeline.warn("reconcile", "mind the gap"), watch="ConfigMap", name="reconcile")
    cluster.create(make.config_map())
    with pytest.warns(KvtestWarning) as issued:
        line, _ = inspect.currentframe().f_lineno, cluster.settle()
    assert (issued[0].filename, issued[0].lineno) == (__file__, line)


def test_as_errors_warnings_are_held_for_the_thread_of_the_test(cluster):
    def elsewhere():
        cluster.timeline.warn("someone", "first")
        cluster.timeline.warn("someone", "second")
        cluster.timeline.warner.raise_held_in_the_test()

    thread = threading.Thread(target=elsewhere)
    thread.start()
    thread.join()
    with pytest.raises(KvtestWarning, match=r"first\nThe test was at .*test_warning.py:\d+.\nAlso, at .*: second"):
        cluster.timeline.warner.raise_held_in_the_test()
