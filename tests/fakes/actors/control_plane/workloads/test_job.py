import pytest

from kvtest import NotSupported


def test_a_job_runs_to_completion(cluster, kubernetes, make):
    job = cluster.wait_for(cluster.create(make.job()), condition="Complete")

    assert (job.status.succeeded, job.status.active, job.status.failed) == (1, 0, 0)
    assert job.status.start_time <= job.status.completion_time
    [pod] = cluster.list("Pod", f"job-name={job.name}")
    assert (pod.status.phase, pod.metadata.finalizers) == ("Succeeded", [])


@pytest.mark.kvtest_min_k8s("1.31")
def test_its_verdict_has_a_condition_of_its_own(cluster, kubernetes, make):
    kubernetes.finish()

    job = cluster.wait_for(cluster.create(make.job()), condition="Complete")

    assert [(each.type, each.reason) for each in job.status.conditions] == [
        ("SuccessCriteriaMet", "CompletionsReached"),
        ("Complete", "CompletionsReached"),
    ]


def test_runs_so_many_at_a_time_and_counts_pods_that_have_gone(cluster, kubernetes, make, reaches):
    with kubernetes.keep_running():
        job = reaches(cluster.create(make.job(spec={"completions": 5, "parallelism": 2})), active=2, ready=2)
        first = cluster.list("Pod")[0]
        kubernetes.finish(first)
        reaches(job, succeeded=1, active=2)
        cluster.delete(first)
        kubernetes.finish()

    assert cluster.wait_for(job, condition="Complete").status.succeeded == 5
    assert len(cluster.list("Pod")) == 4


def test_an_indexed_job_runs_each_index_once(cluster, kubernetes, make, reaches):
    kubernetes.finish()

    with kubernetes.keep_running("batch.kubernetes.io/job-completion-index=2"):
        job = cluster.create(make.job(spec={"completionMode": "Indexed", "completions": 6, "parallelism": 3}))
        assert reaches(job, succeeded=5, active=1).status.completed_indexes == "0,1,3-5"

    assert cluster.wait_for(job, condition="Complete").status.completed_indexes == "0-5"
    assert sorted(pod.spec.hostname for pod in cluster.list("Pod")) == [f"{job.name}-{index}" for index in range(6)]


def test_a_failure_past_the_limit_stops_the_other_pods(cluster, kubernetes, make, reaches):
    kubernetes.keep_running()
    job = reaches(cluster.create(make.job(spec={"parallelism": 2, "backoffLimit": 0})), ready=2)

    kubernetes.fail(cluster.list("Pod")[0])

    job = cluster.wait_for(job, condition="Failed")
    assert (job.status.condition("Failed").reason, job.status.failed) == ("BackoffLimitExceeded", 2)
    assert not job.status.completion_time


def test_failed_pods_are_replaced_ever_more_slowly(cluster, kubernetes, make):
    cluster.need("virtual-clock")
    kubernetes.fail()

    job = cluster.wait_for(cluster.create(make.job(spec={"backoffLimit": 3})), condition="Failed")

    assert (job.status.failed, cluster.clock.elapsed) == (4, 10 + 20 + 40)


def test_restarts_count_against_the_limit(cluster, kubernetes, make):
    kubernetes.fail()
    spec = {"backoffLimit": 1, "template": {"spec": {"restartPolicy": "OnFailure"}}}

    job = cluster.wait_for(cluster.create(make.job(spec=spec)), condition="Failed")

    assert job.status.condition("Failed").reason == "BackoffLimitExceeded"


def test_a_job_past_its_deadline_fails(cluster, kubernetes, make):
    kubernetes.keep_running()

    job = cluster.wait_for(cluster.create(make.job(spec={"activeDeadlineSeconds": 2})), condition="Failed")

    assert (job.status.condition("Failed").reason, job.status.failed) == ("DeadlineExceeded", 1)


def test_suspending_stops_pods_without_counting_them(cluster, kubernetes, make, reaches):
    with kubernetes.keep_running():
        job = reaches(cluster.create(make.job()), ready=1)
        cluster.wait_for(cluster.patch(job, {"spec": {"suspend": True}}), condition="Suspended")
        cluster.wait_until(lambda: not cluster.list("Pod"))

    job = cluster.wait_for(cluster.patch(job, {"spec": {"suspend": False}}), condition="Complete")
    assert (job.status.failed, job.status.condition("Suspended").reason) == (0, "JobResumed")


def test_a_finished_job_goes_when_its_time_is_up(cluster, kubernetes, make):
    kubernetes.finish()

    cluster.wait_for(cluster.create(make.job(spec={"ttlSecondsAfterFinished": 1})), "gone")

    assert cluster.list("Pod") == []


@pytest.mark.parametrize("propagation", ["Orphan", "Background", "Foreground"])
def test_a_deleted_job_lets_go_of_its_pods(cluster, kubernetes, make, reaches, propagation):
    kubernetes.keep_running()
    job = reaches(cluster.create(make.job()), ready=1)

    cluster.delete(job, propagation=propagation)

    cluster.wait_for(job, "gone")
    left = [[]] if propagation == "Orphan" else []
    cluster.wait_until(lambda: [pod.metadata.finalizers for pod in cluster.list("Pod")] == left)


def test_what_is_not_modelled_is_refused_by_name(cluster, kubernetes, make):
    cluster.need("fake-server")
    kubernetes.fail()
    policy = {"rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [1]}}]}
    cluster.create(make.job(spec={"podFailurePolicy": policy}))

    with pytest.raises(NotSupported, match="podFailurePolicy"):
        cluster.settle()
