"""Each code that controllers treat in a way of its own is tried, where a real server could give it."""

import pytest

from kvtest.api.core import ConfigMap, Secret
from kvtest.explore.plans import Strike, echoing
from kvtest.runtime import ApiError, Controller
from tests.copier import original
from tests.explore.test_exploration import explore

SECRET = Secret(metadata={"name": "a", "namespace": "default"})
QUOTA = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "roomy"}, "spec": {"hard": {"pods": "9"}}}
CALLS = {
    "get": lambda client: client.find(Secret, SECRET.key),
    "create": lambda client: client.create(ConfigMap(metadata={"generateName": "b-", "namespace": "default"})),
    "patch": lambda client: client.patch(SECRET, {"metadata": {"labels": {"a": "b"}}}),
    "careful patch": lambda client: client.patch(SECRET, {"metadata": client.get(Secret, SECRET.key).metadata.raw}),
    "delete": lambda client: client.delete(SECRET, missing_ok=False),
}


class Enough(Exception):
    """Ends a run before the explorer restarts the controller, which would make the call again."""


def codes_met_by(call, *present):
    met = set()

    class Caller(Controller):
        def __init__(self, context):
            super().__init__(context)
            self.watch(ConfigMap, labels="copy").on_change(self.enqueue)

        def sync(self, key):
            try:
                CALLS[call](self.client)
            except ApiError as error:
                met.add(error.code)

    def scenario(cluster):
        for obj in (SECRET, original(), *present):
            cluster.create(obj)
        cluster.start(Caller)
        cluster.settle()
        raise Enough

    exploration, undisturbed = explore(scenario, runs=0)
    *_, last_call = (point for point in undisturbed.points if point.is_call)
    for effect in last_call.effects:
        if effect.startswith(("refuse", "time-out", "already")):
            exploration.run(echoing([Strike(last_call, effect)]))
    return met


@pytest.mark.parametrize(
    ("call", "present", "more"),
    [
        ("get", [], set()),
        ("create", [], set()),
        ("create", [QUOTA], {409}),
        ("patch", [], set()),
        ("careful patch", [], {409}),
        ("delete", [], {404}),
    ],
)
def test_the_codes_that_a_call_meets(call, present, more):
    assert codes_met_by(call, *present) == {403, 429, 500, 504} | more
