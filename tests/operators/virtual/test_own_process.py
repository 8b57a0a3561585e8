"""What a program would have to itself in a process of its own."""

import argparse
import asyncio
import signal
import sys
from contextlib import closing

import prometheus_client
import pytest

from kvtest.operators.program import ProgramEnded

pytestmark = pytest.mark.kvtest_needs("virtual-clock")


@pytest.mark.parametrize(("argv", "said"), [(["bin/pytest", "-q"], "5\n"), (["op", "--interval=7"], "7\n")])
def test_it_parses_the_arguments_that_the_test_gives_but_not_pytests(cluster, monkeypatch, argv, said):
    monkeypatch.setattr(sys, "argv", argv)
    parser = argparse.ArgumentParser()
    parser.add_argument("--interval", default=5)
    program = cluster.spawn(lambda: print(parser.parse_args().interval))

    cluster.settle()

    assert (program.output, sys.argv) == (said, argv)


def test_each_life_registers_its_metrics_anew_but_not_twice(cluster):
    metrics = prometheus_client.CollectorRegistry()

    def main():
        prometheus_client.Counter("syncs", "", registry=metrics).inc()
        signal.pause()

    cluster.spawn(main)
    cluster.settle()
    cluster.faults.restart("main")
    cluster.settle()
    assert metrics.get_sample_value("syncs_total") == 1

    cluster.spawn(lambda: [prometheus_client.Gauge("twice", "", registry=metrics) for _ in "ab"], name="careless")
    with pytest.raises(ProgramEnded, match="Duplicated timeseries"):
        cluster.settle()


def test_an_event_loop_that_was_made_beforehand_has_timers_and_signals(cluster):
    def main():
        loop.add_signal_handler(signal.SIGTERM, loop.stop)
        loop.call_later(100.1, print, "tick")
        loop.run_forever()
        print("bye")

    with closing(asyncio.new_event_loop()) as loop:
        program = cluster.spawn(main)
        cluster.clock.advance(101)
        program.stop()

    assert program.output == "tick\nbye\n"


def test_a_files_handlers_import_from_its_own_folder(cluster, widget, tmp_path):
    operators = []
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "widget_names.py").write_text(f"SEEN = [{name!r}]")
        (tmp_path / name / f"{name}.py").write_text(
            "import kopf\n@kopf.on.event('widgets')\ndef see(name, **_):\n"
            "    from widget_names import SEEN\n    SEEN.append(name)\n    print(*SEEN)\n"
        )
        operators.append(cluster.start(tmp_path / name / f"{name}.py", virtual_time=True))

    for name in "xy":
        widget(name)
        cluster.settle()

    assert [operator.output for operator in operators] == ["a x\na x y\n", "b x\nb x y\n"]
    assert "widget_names" not in sys.modules
