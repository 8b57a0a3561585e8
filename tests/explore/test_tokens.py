import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kvtest import UsageError
from kvtest.cluster.actions.moves import Move, code_of
from kvtest.explore.schedule import Disturbance, digest, from_token, to_token

disturbances = st.builds(Disturbance, st.text().map(digest), st.integers(0, 10**6), st.text().map(digest))


@settings(derandomize=True, max_examples=50, database=None, deadline=None)
@given(st.integers(0, 2**64), st.lists(disturbances, max_size=5).map(tuple))
def test_a_token_gives_back_its_seed_and_schedule(seed, schedule):
    assert from_token(to_token(seed, schedule)) == (seed, schedule, None)
    assert to_token(seed, schedule).startswith("1:")


def test_a_token_of_format_2_holds_the_actions_too():
    schedule = (Disturbance(digest("cluster"), 3, digest("timer")),)
    script = (Move(0, code_of("create"), 7, 9, True, 1000, 400), Move(1, code_of("delete"), 127, 0, False, 0, 0))

    assert to_token(5, schedule, script) == "2:BQIA-8FbBwkB6AeQAwGH-Ul_AAAAAMVplAPQ3hoN03U"
    assert from_token(to_token(5, schedule, script)) == (5, schedule, script)
    assert from_token(to_token(5, (), ())) == (5, (), ())


@pytest.mark.parametrize("token", ["", "1:", "AAEC", "1:!!!", "1:é", "1:" + "_" * 5000, to_token(1, ())[:-1]])
def test_a_damaged_token_is_refused(token):
    with pytest.raises(UsageError, match="not a whole replay token"):
        from_token(token)


def test_a_token_from_a_later_kvtest_says_to_upgrade():
    with pytest.raises(UsageError, match=r"format 3.*upgrade"):
        from_token("3:AAEC")
