import cProfile
import pstats

from kvtest import FakeCluster


def calls_to_run(make, replicas):
    """Python calls, which unlike seconds are the same on every run."""
    with FakeCluster() as cluster, cProfile.Profile() as profile:
        cluster.start("kubernetes", nodes=replicas // 10)
        cluster.wait_for(cluster.create(make.deployment(replicas=replicas)), {"status": {"readyReplicas": replicas}})
    return pstats.Stats(profile).total_calls


def test_ten_times_the_pods_and_nodes_are_ten_times_the_work(make):
    calls_to_run(make, 10)  # the first run also loads schemas

    assert calls_to_run(make, 200) <= 10.5 * calls_to_run(make, 20)
