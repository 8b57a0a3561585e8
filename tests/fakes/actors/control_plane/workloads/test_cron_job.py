from datetime import UTC, datetime
from itertools import islice

import pytest

from kvtest.api.syntax.times import format_time, parse_time
from kvtest.fakes.actors.control_plane.workloads.schedules import Schedule

virtual = pytest.mark.kvtest_needs("virtual-clock")


def jobs(cluster):
    return cluster.list("Job")


def minutes(cluster):
    """Of the hour, for which the Jobs were scheduled."""
    return [int(job.name.rpartition("-")[2]) % 60 for job in jobs(cluster)]


@pytest.fixture
def overdue(cluster, make, kubernetes):
    """A yearly CronJob that has missed its time, so that no server makes the test wait."""

    def create(**spec):
        made = cluster.create(make.cron_job(schedule="@yearly", spec={"suspend": True, **spec}))
        cluster.patch(made, {"status": {"lastScheduleTime": "2020-01-01T00:00:00Z"}}, subresource="status")
        return cluster.patch(made, {"spec": {"suspend": False}})

    return create


def test_the_latest_missed_time_is_made_up_for(cluster, overdue):
    cron_job = overdue(timeZone="Asia/Tokyo")

    status = cluster.wait_for(cron_job, lambda found: found.status.last_successful_time).status

    [job] = jobs(cluster)
    assert status.last_schedule_time.endswith("-12-31T15:00:00Z")
    assert job.name == f"{cron_job.name}-{int(parse_time(status.last_schedule_time)) // 60}"
    assert job.annotations["batch.kubernetes.io/cronjob-scheduled-timestamp"].endswith("-01-01T00:00:00+09:00")
    assert job.controller.uid == cron_job.uid
    cluster.events.expect("Normal SuccessfulCreate", on=cron_job, message=f"Created job {job.name}")
    cluster.events.expect("Normal SawCompletedJob", on=cron_job, message=f"Saw completed job: {job.name}, ")


def test_a_job_that_goes_missing_is_no_longer_active(cluster, kubernetes, overdue):
    kubernetes.keep_running()
    cron_job = cluster.wait_for(overdue(), lambda found: found.status.active)
    cluster.wait_until(lambda: any(pod.status.phase == "Running" for pod in cluster.list("Pod")))
    cluster.settle()

    cluster.delete(jobs(cluster)[0], propagation="Background")

    cluster.events.expect("Normal MissingJob", on=cron_job, message="Active job went missing")
    cluster.wait_for(cron_job, lambda found: not found.status.active)


def test_too_many_missed_times_are_reported(cluster, overdue):
    cluster.events.expect("Warning TooManyMissedTimes", on=overdue(schedule="@daily"), message="too many missed start")


@virtual
@pytest.mark.parametrize(("policy", "left"), [("Allow", [1, 2, 3]), ("Forbid", [1]), ("Replace", [3])])
def test_concurrency_policies(cluster, make, kubernetes, policy, left):
    kubernetes.keep_running()
    cluster.create(make.cron_job(schedule="* * * * *", spec={"concurrencyPolicy": policy}))

    cluster.clock.advance(minutes=3)

    assert minutes(cluster) == left


@virtual
def test_history_is_limited_for_each_outcome(cluster, make, kubernetes):
    spec = {"successfulJobsHistoryLimit": 2, "jobTemplate": {"spec": {"backoffLimit": 0}}}
    cluster.create(make.cron_job(schedule="* * * * *", spec=spec))
    cluster.clock.advance(seconds=210)

    kubernetes.fail()
    cluster.clock.advance(minutes=3)

    assert minutes(cluster) == [2, 3, 6]


@virtual
@pytest.mark.parametrize(("deadline", "started"), [(60, []), (600, [20])])
def test_a_suspended_cron_job_catches_up_within_its_deadline(cluster, make, kubernetes, deadline, started):
    spec = {"suspend": True, "startingDeadlineSeconds": deadline}
    cron_job = cluster.create(make.cron_job(schedule="*/10 * * * *", spec=spec))
    cluster.clock.advance(minutes=25)
    assert not jobs(cluster)

    cluster.patch(cron_job, {"spec": {"suspend": False}})
    cluster.settle()

    assert minutes(cluster) == started


@virtual
def test_a_cluster_with_a_cron_job_comes_to_rest(cluster, make, kubernetes):
    kubernetes.finish(after=150)
    cluster.create(make.cron_job(schedule="* * * * *"))
    cluster.clock.advance(minutes=1)

    assert cluster.backend.loop.run_to_rest()
    assert minutes(cluster) == [1]
    cluster.wait_until(lambda: len(jobs(cluster)) > 1, timeout=60)


@pytest.mark.parametrize(
    ("text", "zone", "times"),
    [
        ("@every 90m", None, ["03-08T01:30", "03-08T03:00"]),
        ("@weekly", None, ["03-09T00:00", "03-16T00:00"]),
        ("0 0 ? apr MON", None, ["04-07T00:00", "04-14T00:00"]),
        ("0 0 */10 * 1", None, ["03-10T00:00", "03-11T00:00"]),  # with a step, either day will do
        ("0 0 * * 5/1", None, ["03-14T00:00", "03-15T00:00", "03-21T00:00"]),
        ("30 2 * * *", "America/New_York", ["03-08T07:30", "03-10T06:30"]),  # the 9th has no 2:30
        ("0 0 30 2 *", None, []),
    ],
)
def test_schedules(text, zone, times):
    start, schedule = datetime(2025, 3, 8, tzinfo=UTC).timestamp(), Schedule(text, zone)

    found = list(islice(schedule.after(start), len(times) or 1))

    assert [format_time(each)[5:16] for each in found] == times
    assert [schedule.latest(start, each + 0.5) for each in found] == found
    assert schedule.latest(start, start + 1) is None
