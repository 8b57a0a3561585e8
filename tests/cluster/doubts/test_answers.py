"""What a predicate, a probe or an invariant returns."""

from contextlib import suppress

import pytest

import kvtest
from kvtest import KvtestWarning, UsageError

UNREADY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}


@pytest.fixture
def unready(cluster, make):
    return cluster.seed(make.pod(status=UNREADY))[0]


async def coroutine(_=None):
    return False


def generator(_=None):
    yield False


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (coroutine, "not async def"),
        (generator, "without yield"),
        (lambda *_: coroutine(), "not async def"),
        (lambda *_: (False for _ in "a"), r"write all\(...\)"),
        (lambda *_: map(bool, [0]), r"write all\(...\)"),
    ],
)
def test_an_answer_that_has_yet_to_be_worked_out_is_refused(cluster, make, function, advice):
    settings = cluster.create(make.config_map())
    with pytest.raises(UsageError, match=advice):
        cluster.wait_for(settings, function)
    with pytest.raises(UsageError, match=advice):
        cluster.wait_until(function)
    with pytest.raises(UsageError, match=advice):
        cluster.invariant(function, after="Secret") and cluster.create(make.secret())


@pytest.mark.parametrize(
    ("predicate", "advice"),
    [
        (lambda pod: pod.status.condition("Ready"), r"Ready=False.*Write status.is_true\('Ready'\)"),
        (lambda pod: pod.status.condition("Ready").status, "the string 'False'"),
        (lambda pod: pod.status.is_true, r"Call it: is_true\(...\)"),
        (lambda pod: [each.status == "True" for each in pod.status.conditions], r"\[False\].*Write all"),
    ],
)
def test_an_answer_that_is_true_by_accident_warns(cluster, unready, predicate, advice):
    with pytest.warns(KvtestWarning, match=advice):
        cluster.wait_for(unready, predicate)


def test_a_false_condition_that_is_taken_for_true_warns(make):
    with pytest.warns(KvtestWarning, match=r"test_answers.py:\d+ tests the truth of"), kvtest.FakeCluster() as cluster:
        assert cluster.seed(make.pod(status=UNREADY))[0].status.condition("Ready")


def test_a_false_condition_may_be_found_and_then_read(unready):
    assert unready.status.condition("Ready")
    assert unready.status.condition("Ready").status == "False"


@pytest.mark.kvtest_needs("virtual-clock")
def test_a_wait_for_a_condition_to_go_may_see_it_first(cluster, unready):
    with pytest.raises(kvtest.WaitTimeout):
        cluster.wait_for(unready, lambda pod: not pod.status.condition("Ready"))


@pytest.mark.parametrize("answer", [[], 0, {}, "", "too many pods", (False, "why")])
def test_an_invariant_that_returns_neither_true_nor_false_warns(cluster, make, answer):
    cluster.invariant(lambda world: answer, after="ConfigMap")
    with pytest.warns(KvtestWarning, match="which counts as"):
        cluster.create(make.config_map())


def test_an_invariant_may_return_what_it_found(cluster, make):
    cluster.invariant(lambda world: world.list("ConfigMap"), after="ConfigMap")
    cluster.create(make.config_map())


@pytest.mark.parametrize(
    "read",
    [lambda world: world.new, lambda world: world.list("Role")[0], lambda w: w.find("Role", w.new.namespace, "r")],
)
def test_an_invariant_cannot_read_a_misspelt_field(cluster, read):
    cluster.invariant(lambda world: not read(world).ruls, after="Role")
    with pytest.raises(AttributeError, match="Did you mean 'rules'"):
        cluster.create({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "r"}})


def test_an_invariant_that_is_caught_blindly_still_fails_the_test(make):
    with pytest.raises(AssertionError, match=r"(?s)Invariant broken.*caught at test_answers.py"):
        break_and_swallow(make, catching_everything)


def test_an_invariant_that_is_caught_by_name_warns(make):
    def catching_assertions(create):
        with suppress(AssertionError):
            create()

    with pytest.warns(KvtestWarning, match=r"use pytest.raises"):
        break_and_swallow(make, catching_assertions)


def test_it_is_the_innermost_catch_that_counts(make):
    def replacing_it(create):
        with pytest.raises(KeyError):  # noqa: PT012
            try:
                create()
            except Exception:
                raise KeyError from None

    def passing_it_on(create):
        with pytest.raises(AssertionError), suppress(KeyError):  # noqa: PT012
            try:
                create()
            except Exception:
                print("cleaning up")
                raise

    break_and_swallow(make, passing_it_on)
    with pytest.raises(AssertionError, match="Invariant broken"):
        break_and_swallow(make, replacing_it)


def catching_everything(create):
    try:
        create()
    except Exception:
        return


def break_and_swallow(make, swallow):
    with kvtest.FakeCluster() as cluster:
        cluster.invariant(lambda world: False, after="ConfigMap")
        swallow(lambda: cluster.create(make.config_map()))


def test_an_invariant_that_only_reads_and_finds_nothing_warns(cluster, make):
    seen = []
    cluster.invariant(lambda world: seen.append(world.new), after="ConfigMap")
    cluster.create(make.config_map())
    cluster.invariant(lambda world: world.new.labels.get("app"), after="ConfigMap")
    with pytest.warns(KvtestWarning, match="Add `is not None`"):
        cluster.create(make.config_map())


def test_a_condition_in_the_wrong_case_warns(make):
    with pytest.warns(KvtestWarning, match="Write 'Ready'"), kvtest.FakeCluster() as cluster:
        assert not cluster.seed(make.pod(status=UNREADY))[0].status.is_true("ready")
