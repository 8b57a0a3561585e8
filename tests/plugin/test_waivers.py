"""A check at rest that fails undisturbed is left out, and strict waivers make the test say why."""

TESTS = """
import kvtest, pytest
from kvtest.api.core import ConfigMap
from kvtest.runtime import Actor, Controller

pytestmark = pytest.mark.kvtest_explore(1)
strict = pytest.mark.kvtest_strict_waivers
waived = pytest.mark.kvtest_waive("nothing is left", reason="it keeps its settings")

class Idler(Controller):
    def __init__(self, context):
        super().__init__(context)
        self.watch(ConfigMap).on_change(self.enqueue)

    def sync(self, key):
        pass

class Tidy(kvtest.Bundle):
    name = "tidy"

    def actors(self):
        return [Actor("idler", Idler)]

    def invariants(self):
        return [kvtest.Invariant("nothing is left", lambda world: not world.list(ConfigMap), at_rest=True)]

@pytest.fixture(autouse=True)
def left(cluster, make):
    cluster.start(Tidy)
    left = cluster.create(make.config_map())
    cluster.settle()
    return left

def test_silent(): pass

@strict
def test_strict_and_silent(): pass

@strict
@waived
def test_strict_and_explained(): pass

@waived
def test_needless(cluster, left): cluster.delete(left)

@strict
@waived
def test_strict_and_needless(cluster, left): cluster.delete(left)

@pytest.mark.kvtest_waive("nothing is left")
def test_no_reason(): pass
"""


def test_a_waiver_needs_a_reason_and_a_cause(pytester):
    pytester.makepyfile(TESTS)

    result = pytester.runpytest_inprocess("-p", "no:asyncio")

    result.assert_outcomes(passed=3, failed=3)
    result.stdout.fnmatch_lines(
        [
            '*mark it kvtest_waive("nothing is left", reason="...").',
            "*A waiver is not needed: nothing is left",
            "*write the marker as kvtest_waive(*",
            "*test_needless: a waiver is not needed, as no such check fails undisturbed: nothing is left",
            "*test_silent: checks at rest that are left out, as they fail even undisturbed: nothing is left",
            "*test_strict_and_explained: checks at rest *: nothing is left (it keeps its settings)",
        ]
    )
