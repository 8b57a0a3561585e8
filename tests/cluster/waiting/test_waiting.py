import pytest

from kvtest import UsageError
from kvtest.api.core import Pod
from tests.copier import CarefulCopier, original


@pytest.mark.parametrize("until", [{"data": {"state": "copied"}}, lambda obj: obj.data, lambda obj: obj.raw["data"]])
def test_waiting_for_a_partial_object_or_a_predicate(cluster, until):
    cluster.start(CarefulCopier)
    assert cluster.wait_for(cluster.create(original()), until).data == {"state": "copied"}


def test_waiting_for_a_phase_and_a_condition_by_kind_and_name(cluster):
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}
    cluster.seed(Pod(metadata={"name": "p"}, spec={"containers": [{"name": "c", "image": "i"}]}, status=status))
    assert cluster.wait_for("Pod", "p", phase="Running", condition="Ready=False").name == "p"
    with pytest.raises(AssertionError, match=r"to have Ready=True.\nLast seen: phase Running, Ready=False"):
        cluster.wait_for("Pod", "p", condition="Ready", timeout=0)


def test_a_successor_of_the_same_name_counts_as_gone(cluster):
    first = cluster.create(original())
    with pytest.raises(AssertionError, match="to be gone"):
        cluster.wait_for(first, "gone", timeout=0)
    cluster.delete(first)
    cluster.create(original())
    assert cluster.wait_for(first, "gone") is None


def test_wait_until_returns_the_answer(cluster):
    cluster.start(CarefulCopier)
    source = cluster.create(original())
    (copy,) = cluster.wait_until(lambda: cluster.list("Secret"))
    assert copy.controller.uid == source.uid


def test_a_field_that_a_predicate_never_finds_is_named(cluster):
    with pytest.raises(AssertionError, match=r"the predicate raised KeyError\('dtaa'\)"):
        cluster.wait_for(cluster.create(original()), lambda obj: obj.raw["dtaa"], timeout=0)


@pytest.mark.parametrize("goal", [{"phase": ("Succeeded", "Failed")}, {"condition": ["Ready"]}, {"until": True}])
def test_a_goal_that_could_never_hold_is_refused_at_once(cluster, goal):
    with pytest.raises(UsageError, match="a predicate"):
        cluster.wait_for(original(), **goal)


@pytest.mark.kvtest_needs("virtual-clock")
def test_a_wait_on_a_bare_server_says_that_nothing_runs(cluster, make):
    with pytest.raises(AssertionError, match="Nothing has been started"):
        cluster.wait_for(cluster.create(make.pod()), phase="Running")


def test_a_bare_word_is_not_guessed_at(cluster):
    with pytest.raises(UsageError, match="Did you mean phase='Running'"):
        cluster.wait_for(original(), "Running")


@pytest.mark.kvtest_needs("virtual-clock")
def test_a_failed_wait_says_what_it_saw_and_who_was_busy(cluster):
    cluster.start(CarefulCopier, name="copier")
    cluster.faults.fail("create", "Secret", code=403, times=None)
    with pytest.raises(AssertionError) as failure:
        cluster.wait_for(cluster.create(original()), {"data": {"state": "copied"}})
    waited, seen, _, busy = str(failure.value).splitlines()
    assert waited == 'Waited 3600 virtual seconds for ConfigMap default/a to match {"data": {"state": "copied"}}.'
    assert seen == "Last seen: it has no status."
    assert busy.startswith("  copier will sync default/a again in ")
    assert busy.endswith("s after: injected fault")
    assert cluster.clock.elapsed == 3600


def test_a_missed_event_shows_the_nearest(cluster):
    cluster.need("virtual-clock")
    cluster.start(CarefulCopier)
    copied, other = cluster.create(original()), cluster.create(original("b", labels={}))
    cluster.events.expect("Normal Copied", on=copied, message="a copy")
    cluster.events.expect_none("Copied", on=other)
    with pytest.raises(AssertionError) as failure:
        cluster.events.expect("Normal Copied", on=other)
    assert str(failure.value).splitlines() == [
        "No event Normal Copied on ConfigMap default/b.",
        "Recorded on it: nothing.",
        "Nearest: Normal Copied on ConfigMap default/a: Made a copy",
    ]
    with pytest.raises(AssertionError, match="Expected no Copied event, but found"):
        cluster.events.expect_none("Copied")
