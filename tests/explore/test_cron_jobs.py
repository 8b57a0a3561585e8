from kvtest import Make
from tests.copier import CarefulCopier, original
from tests.explore.test_exploration import COPIED, explore


def test_a_cron_job_is_neither_restless_nor_a_leak():
    def scenario(cluster):
        cluster.start("kubernetes", nodes=1)
        cluster.start(CarefulCopier)
        cluster.create(Make().cron_job(schedule="* * * * *"))
        cluster.wait_for(cluster.create(original()), COPIED)
        cluster.clock.advance(seconds=60)

    exploration, _ = explore(scenario, runs=6)

    assert exploration.coverage.runs == 6
    assert not exploration.found
