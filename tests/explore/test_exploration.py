"""The explorer on small controllers that each have one kind of bug."""

import itertools

import pytest

from kvtest import Cluster
from kvtest.api.core import ConfigMap, Secret
from kvtest.backends.fake.backend import FakeBackend
from kvtest.cluster.harness import Harness
from kvtest.explore.attempt import Terms
from kvtest.explore.exploration import Exploration, Unrepeatable
from kvtest.explore.plans import following
from kvtest.explore.schedule import Disturbance, digest
from kvtest.explore.shrink import shrink
from kvtest.runtime import ApiError, Controller, Expectations
from kvtest.timeline.entries import Note
from tests.copier import CarefulCopier, Copier, original

COPIED = {"data": {"state": "copied"}}


def explore(scenario, runs=200, **terms):
    """Returns the exploration, and the run under the schedule that it found."""

    def run_test(attempt):
        cluster = Cluster(harness := Harness(FakeBackend(seed=attempt.seed)))
        attempt.attach(harness)
        try:
            scenario(cluster)
            attempt.finish()
        except Exception as failure:
            attempt.fail(failure)

    exploration = Exploration(run_test, Terms(**terms))
    exploration.search(runs)
    final = exploration.final_attempt()
    run_test(final)
    return exploration, final


def copying(controller):
    def scenario(cluster):
        cluster.start(controller, name="copier")
        source = cluster.wait_for(cluster.create(original()), COPIED)
        cluster.events.expect("Normal Copied")
        cluster.delete(cluster.create(original("fleeting", labels={})))
        cluster.delete(source)

    return scenario


def faults_of(run):
    return [entry.text for entry in run.backend.timeline if isinstance(entry, Note) and entry.kind == "fault"]


class ExpectingCopier(Copier):
    """Safe from a stale cache alone, and from a lost reply alone."""

    def __init__(self, context):
        super().__init__(context)
        self.expectations = Expectations(self.client, self.clock, self.queue)
        self.watch(Secret).subscribe(on_add=lambda secret: self.expectations.saw_create("default/a"))

    def make_copy(self, source):
        if not self.expectations.hold_back(source.key):
            metadata = {"generateName": "a-", "namespace": "default", "ownerReferences": [source.as_owner()]}
            self.expectations.create(source.key, Secret(metadata=metadata))
            self.recorder.normal(source, "Copied", "Made a copy")


class MarksFirst(CarefulCopier):
    """Records the work as done before doing it."""

    def sync(self, key):
        if (source := self.originals.get(key)) and not source.data:
            self.client.patch(source, COPIED)
            self.make_copy(source)


class SwallowsErrors(CarefulCopier):
    def make_copy(self, source):
        try:
            super().make_copy(source)
        except ApiError:
            return


class TripsOnTombstones(CarefulCopier):
    def __init__(self, context):
        super().__init__(context)
        self.originals.subscribe(on_delete=lambda deleted: deleted.name)


def test_a_sound_controller_survives_and_the_budget_is_reported():
    exploration, final = explore(copying(CarefulCopier), runs=150)
    coverage = exploration.coverage
    assert (exploration.found, final.failure, coverage.waived) == ((), None, [])
    assert (coverage.runs, coverage.budget_ran_out) == (150, True)
    assert coverage.singles_tried == coverage.singles > 30


def test_a_stale_cache_is_found_with_no_assertion_about_it():
    _, final = explore(copying(Copier))
    assert str(final.failure).startswith("Leaked or duplicated: Secret objects owned by a ConfigMap\nThere are ")
    assert faults_of(final) == ["its Secret cache falls behind"]


def test_a_bug_that_needs_two_faults_is_found_early_and_keeps_both():
    exploration, final = explore(copying(ExpectingCopier))
    assert faults_of(final) == ["create Secret is applied, but its reply is lost", "its Secret cache falls behind"]
    assert exploration.coverage.runs < 10


def test_a_users_invariant_is_an_oracle():
    def scenario(cluster):
        @cluster.invariant(at_rest=True)
        def every_original_has_a_copy(world):
            return len(world.list(Secret)) == len(world.list(ConfigMap, labels="copy"))

        cluster.start(MarksFirst)
        cluster.create(original())

    _, final = explore(scenario)
    assert str(final.failure) == "Invariant broken: every original has a copy"
    assert len(final.struck) == 1


def test_work_that_only_a_resync_would_finish_is_found():
    def scenario(cluster):
        cluster.start(SwallowsErrors, name="copier")
        cluster.create(ConfigMap(original().raw | COPIED))

    _, final = explore(scenario)
    assert str(final.failure).startswith("At rest, a resync still makes copier create a Secret")


def test_an_escaped_exception_is_found():
    _, final = explore(copying(TripsOnTombstones))
    assert isinstance(final.failure, AttributeError)
    assert faults_of(final) == ["its ConfigMap watch breaks, and it lists again later"]


def test_a_controller_that_never_rests_after_a_fault_is_found():
    class Nervous(Controller):
        def __init__(self, context):
            super().__init__(context)
            self.watch(ConfigMap, labels="copy").subscribe(on_add=self.enqueue)
            self.tries = 0

        def sync(self, key):
            self.tries += 1
            self.client.patch(original(namespace="default"), {"data": {"tries": str(self.tries)}})
            if self.tries > 1:
                self.queue.add_after(key, 600)

    def scenario(cluster):
        cluster.start(Nervous)
        cluster.create(original())

    assert str(explore(scenario)[1].failure).startswith("The cluster never comes to rest\nnervous will sync")


def test_faults_that_change_the_outcome_strike_only_on_request():
    def scenario(cluster):
        cluster.start(CarefulCopier)
        source = cluster.create(original())
        assert cluster.wait_for(source, COPIED).uid == source.uid

    assert explore(scenario)[1].failure is None
    assert faults_of(explore(scenario, also=["recreate"])[1]) == ["ConfigMap default/a is deleted and created again"]
    assert "Did you mean 'recreate'" in str(explore(scenario, also=["recreat"])[1].failure)


def test_a_state_that_flickers_under_a_fault_does_not_end_the_wait_for_it():
    class StartsOver(CarefulCopier):
        """Sound, but a restart from an old list makes it pass through its first state again."""

        def sync(self, key):
            if (source := self.originals.get(key)) and not source.data:
                self.client.patch(source, {"data": {"state": "accepted"}})
            else:
                super().sync(key)

    def scenario(cluster):
        cluster.start(StartsOver)
        source = cluster.wait_for(cluster.create(original()), {"data": {"state": "accepted"}})
        cluster.wait_for(source, COPIED)
        assert cluster.get(source).data == COPIED["data"]

    assert explore(scenario)[1].failure is None


def keeping_a_ledger(*, lists_at_start):
    """The controller mirrors the originals in a set that outlives it, and that only the test's assertion reads."""

    def scenario(cluster):
        ledger = set()

        class Keeper(Controller):
            def __init__(self, context):
                super().__init__(context)
                self.watch(ConfigMap, labels="copy").on_change(self.enqueue)
                for key in ledger if lists_at_start else ():
                    self.queue.add(key)

            def sync(self, key):
                (ledger.add if self.client.find(ConfigMap, key) else ledger.discard)(key)

        cluster.start(Keeper)
        source = cluster.create(original())
        cluster.settle()
        cluster.delete(source)
        cluster.wait_for(source, "gone")
        assert not ledger

    return scenario


def test_a_look_outside_the_cluster_right_after_a_deletion_fails_only_for_a_true_bug():
    assert explore(keeping_a_ledger(lists_at_start=True))[1].failure is None
    assert faults_of(explore(keeping_a_ledger(lists_at_start=False))[1]) == ["restarts"]


def test_a_kind_may_be_declared_to_vary_in_number():
    assert "may_vary=['Secret']" in str(explore(copying(Copier))[1].failure)
    assert explore(copying(Copier), may_vary=["secrets"])[1].failure is None
    assert "Did you mean" in str(explore(copying(Copier), may_vary=["Secrte"])[1].failure)


def test_no_delay_moves_the_clock_unless_asked():
    def scenario(cluster):
        cluster.start(CarefulCopier)
        cluster.wait_for(cluster.create(original()), COPIED)
        assert cluster.clock.elapsed < 1

    assert explore(scenario)[1].failure is None
    assert faults_of(explore(scenario, also=["long-delay"])[1]) == ["stands still for 600 s"]


def test_code_that_is_not_deterministic_is_reported_as_such():
    runs = itertools.count()

    def scenario(cluster):
        cluster.start(CarefulCopier)
        for number in range(1 + next(runs) % 2):
            cluster.create(original(f"n{number}"))

    with pytest.raises(Unrepeatable, match=r"Two undisturbed runs differ\. They part where"):
        explore(scenario)


def test_shrinking_drops_the_faults_that_do_not_matter():
    exploration, smallest = explore(copying(Copier))
    idle = Disturbance(digest("turn copier"), 0, digest("resync"))
    padded = exploration.run(following((idle, *smallest.struck)))
    assert len(padded.struck) == 2
    assert shrink(padded, exploration.run).struck == smallest.struck
