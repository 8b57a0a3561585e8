from kvtest.fakes.loop import pacing


def test_a_pause_in_a_debugger_does_not_count_towards_a_wait(monkeypatch):
    readings = iter([0, 1, 3600, 3601])
    monkeypatch.setattr(pacing, "real_seconds", lambda: next(readings))
    stopwatch = pacing.Stopwatch()

    assert [stopwatch.read() for _ in range(3)] == [1, 3, 4]
