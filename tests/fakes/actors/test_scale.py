"""Work is counted in Python calls, which unlike seconds are the same on every run."""

import cProfile
import pstats

import pytest

from benchmarks import workloads
from kvtest import FakeCluster, Make


def calls_to_run(job, size):
    with FakeCluster() as cluster, cProfile.Profile() as profile:
        job(cluster, Make(1), size)
    return pstats.Stats(profile).total_calls


def start_pods(cluster, make, replicas):
    cluster.start("kubernetes", nodes=replicas // 10)
    cluster.wait_for(cluster.create(make.deployment(replicas=replicas)), {"status": {"readyReplicas": replicas}})


def test_ten_times_the_pods_and_nodes_are_ten_times_the_work():
    calls_to_run(start_pods, 10)  # the first run also loads schemas

    assert calls_to_run(start_pods, 200) <= 10.5 * calls_to_run(start_pods, 20)


@pytest.mark.slow
@pytest.mark.parametrize("job", workloads.SIZES, ids=lambda job: job.__name__)
def test_four_times_the_job_is_at_most_five_times_the_work(job):
    size = workloads.SIZES[job] // 2
    calls_to_run(job, 1)

    assert calls_to_run(job, 4 * size) <= 5 * calls_to_run(job, size)
