"""Drawn actions under the explorer, on a controller whose bugs need the right actions at the right moments."""

import pytest

from kvtest.api.core import ConfigMap, Secret
from kvtest.explore.schedule import from_token, to_token
from kvtest.runtime import Controller
from tests.explore.test_exploration import explore


class Mirror(Controller):
    """Keeps a Secret for each ConfigMap that is labelled `mirrored`."""

    def __init__(self, context):
        super().__init__(context)
        self.sources = self.watch(ConfigMap, labels="mirrored")
        self.sources.on_change(self.enqueue)
        self.mirrors = self.watch(Secret)
        self.mirrors.on_change(self.enqueue)

    def sync(self, key):
        source, mirror = self.sources.get(key), self.mirrors.get(key)
        if source and not mirror:
            self.client.create(Secret(metadata={"name": source.name, "namespace": source.namespace}))
        elif mirror and not source:
            self.remove(mirror)

    def remove(self, mirror):
        self.client.delete(mirror)


class Forgetful(Mirror):
    def remove(self, mirror):
        pass


class GivesUp(Mirror):
    def remove(self, mirror):
        try:
            super().remove(mirror)
        except Exception:
            return


def mirroring(controller):
    def scenario(cluster):
        cluster.start(controller, name="mirror")

        def create(pick):
            cluster.create(ConfigMap(metadata={"name": pick("abc"), "labels": {"mirrored": "yes"}}))

        def annotate(pick):
            cluster.patch(pick(cluster.list(ConfigMap, "mirrored")), {"metadata": {"annotations": {"seen": "yes"}}})

        def delete(pick):
            cluster.delete(pick(cluster.list(ConfigMap, "mirrored")))

        @cluster.invariant(at_rest=True)
        def each_source_has_its_mirror(world):
            return len(world.list(Secret)) == len(world.list(ConfigMap, labels="mirrored"))

        cluster.draw_actions(create, annotate, delete, count=5)

    return scenario


def actions_of(run):
    return [taken.note.text.partition("(")[0] for taken in run.draw.taken]


def test_a_correct_controller_passes_many_draws_whose_outcomes_differ():
    exploration, final = explore(mirroring(Mirror), runs=30)

    assert not exploration.failure
    assert not final.failure
    assert (exploration.coverage.runs, exploration.coverage.draws) == (30, 10)


@pytest.mark.parametrize(("controller", "faults"), [(Forgetful, 0), (GivesUp, 1)])
def test_actions_shrink_together_with_faults_and_a_token_replays_both(controller, faults):
    exploration, final = explore(mirroring(controller))

    assert final.failure.invariant == "each source has its mirror"
    assert actions_of(final) == ["create", "delete"]
    assert len(final.struck) == faults
    assert exploration.actions_shrunk_from == 5
    _, schedule, script = from_token(to_token(0, exploration.found, exploration.script))
    assert not exploration.replay(schedule, script)
    assert str(exploration.failure) == str(final.failure)
    assert exploration.replay((), script) == bool(faults)


def test_a_token_does_not_fit_once_an_action_is_renamed():
    exploration, _ = explore(mirroring(Forgetful))
    renamed = (exploration.script[0]._replace(action=1),)

    assert not exploration.replay((), renamed)
    assert not exploration.failure
