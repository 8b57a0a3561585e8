import pytest

from kvtest.api.syntax.times import format_time, parse_duration, parse_time


@pytest.mark.parametrize(("text", "seconds"), [("0", 0), ("1m", 60), ("1h30m", 5400), ("1.5s", 1.5), ("-250ms", -0.25)])
def test_go_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "30", "1d", "m", "1m 30s"])
def test_what_go_would_refuse_is_no_duration(text):
    with pytest.raises(ValueError, match="not a duration"):
        parse_duration(text)


def test_times_are_whole_seconds():
    assert parse_time(format_time(86400.99)) == 86400
