"""What tests of a controller do: a whole scenario, a table's row, and an explored run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing

from benchmarks.figures import Figure, better, median_of_five, within
from benchmarks.pods import use_a_fresh_cluster
from benchmarks.timing import Effort
from kvcontrollers.vmi import VmiController
from kvtest import Cluster, FakeCluster, Make
from kvtest.api.core import Pod
from kvtest.backends.apiserver.backend import ApiServerProvider
from kvtest.backends.fake.backend import DEFAULT_K8S, FakeBackend
from kvtest.backends.provider import Settings
from kvtest.cluster.harness import Harness
from kvtest.explore.attempt import Attempt, Terms
from kvtest.explore.exploration import Exploration
from kvtest.tables import ANY, Case, Table, create, update

_UNDISTURBED_RUNS = 2


@median_of_five
def migration(effort: Effort) -> Iterator[Figure]:
    runs = effort.size(25, 1)  # so that both take turns of about a second, each with its share of collections

    def many_on_the_fake() -> None:
        for _ in range(runs):
            with FakeCluster() as cluster:
                _start_and_migrate(cluster)

    def on_a_real_server() -> None:
        with Cluster(Harness(provider.open(DEFAULT_K8S))) as cluster:
            _start_and_migrate(cluster)

    with closing(ApiServerProvider(Settings([DEFAULT_K8S]))) as provider:
        ours, real = effort.medians(many_on_the_fake, on_a_real_server, rounds=5)
    yield better("start a VMI and migrate it", ours / runs, "on a running `apiserver`", real, times=45)


@median_of_five
def table_row(effort: Effort) -> Iterator[Figure]:
    table, vmi = Table(VmiController, crds="kubevirt", launcher_image="virt-launcher"), Make(1).vmi()
    writes = [create(Pod), update(vmi, metadata=ANY, status=ANY)]
    row = Case("a new VMI gets a launcher", given=[vmi], writes=writes, events=["Normal SuccessfulCreate"])

    def check() -> None:
        with FakeCluster() as cluster:
            table.check(cluster, row)

    seconds, fresh = effort.medians(check, use_a_fresh_cluster, rounds=5, batch=50)
    yield within("one row, fresh cluster included", seconds, "fresh cluster, one create, teardown", fresh, times=3)


def explored_run(effort: Effort) -> Iterator[Figure]:
    explored, plain = explored_and_plain(effort, _start_and_migrate)
    yield within("an explored run of the migration", explored, "a plain run", plain, times=2)


def explored_and_plain(effort: Effort, scenario: Callable[[Cluster], None]) -> list[float]:
    """The seconds of one run of each sort."""
    runs = effort.size(30, 1)

    def under_the_explorer(attempt: Attempt) -> None:
        with Cluster(harness := Harness(FakeBackend(seed=attempt.seed))) as cluster:
            attempt.attach(harness)
            scenario(cluster)
            attempt.finish()

    def explore() -> None:
        exploration = Exploration(under_the_explorer, Terms())
        exploration.search(runs)
        if exploration.coverage.runs != runs or exploration.found:
            raise AssertionError(f"the scenario did not pass {runs} explored runs")

    def repeat() -> None:
        for _ in range(runs + _UNDISTURBED_RUNS):
            with FakeCluster() as cluster:
                scenario(cluster)

    return [total / (runs + _UNDISTURBED_RUNS) for total in effort.medians(explore, repeat, rounds=3)]


def _start_and_migrate(cluster: Cluster) -> None:
    make = Make(1)
    cluster.start("kubevirt")
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")
    cluster.wait_for(cluster.create(make.migration(vmi)), phase="Succeeded")
