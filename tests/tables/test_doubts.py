"""Rows that pass, but show less than they seem to."""

import pytest

import kvtest
from kvtest import KvtestWarning, UsageError
from kvtest.runtime import Controller
from kvtest.tables import Case, Table, added, create

make = kvtest.Make()
settings = make.config_map(name="settings")


class Deployer(Controller):
    def __init__(self, context):
        super().__init__(context)
        self.settings = self.watch("ConfigMap")

    def sync(self, key):
        if found := self.settings.get(key):
            self.client.create(make.deployment(replicas=1, namespace=found.namespace))


def row(**fields):
    return Case("row", given=[settings], **fields)


@pytest.mark.parametrize(
    ("case", "advice"),
    [
        (row(writes=[create("Deployment", spec={"pasued": None})]), "Did you mean 'paused'"),
        (row(writes=[create("Deployment", spec={"replicas": True})]), "Write 1"),
        (row(writes=[create("Deployment")], check=lambda outcome: outcome.cluster.list("Pod")), r"returned \[\]"),
        (row(sync="settings"), "Write sync='.*/settings'"),
        (row(when=added(make.pod())), "nothing watches its kind"),
    ],
)
def test_a_row_that_passes_too_easily_warns(cluster, case, advice):
    with pytest.warns(KvtestWarning, match=advice):
        Table(Deployer).check(cluster, case)


def test_a_check_that_would_not_run_is_refused():
    async def check(outcome):
        pass

    with pytest.raises(UsageError, match="check= cannot be an async function"):
        row(check=check)


def test_a_row_takes_dicts_for_objects(cluster):
    plain = settings.raw
    table = Table(Deployer)

    table.check(cluster, Case("row", given=[plain], sync=plain, writes=[create("Deployment")]))

    delivery = Case("row", given=[plain], when=added(plain), queues=[plain])
    assert delivery.when.obj is delivery.given[0] is delivery.queues[0]
    with pytest.raises(UsageError, match="given=: the object has no apiVersion and no kind"):
        Case("row", given=[{"metadata": {"name": "settings"}}])


def test_rerunning_failures_doubts_no_table_that_it_leaves_out(pytester):
    table = """
        import pytest
        from kvtest.tables import Case, Table
        test_rows = pytest.mark.skip(Table(print).test(Case("row")))
        """
    pytester.makepyfile(test_a=table + "def test_fails(): assert False", test_b=table)
    options = ("-W", "error::UserWarning", "-p", "no:asyncio")
    pytester.runpytest(*options).assert_outcomes(failed=1, skipped=2)

    pytester.runpytest("--lf", *options).assert_outcomes(failed=1)


def test_tables_and_markers_that_have_no_effect_warn(pytester):
    pytester.makepyfile(
        test_table="""
        from kvtest.tables import Case, Table
        rows = Table(print).test(Case("row"))
        """,
        test_markers="""
        import pytest

        @pytest.mark.kvtest_freeze_time
        def test_no_cluster(): pass

        @pytest.mark.kvtest_shipped_roles(False)
        def test_arguments(cluster): pass
        """,
    )
    result = pytester.runpytest("-W", "error::UserWarning", "--continue-on-collection-errors", "-p", "no:asyncio")
    result.assert_outcomes(errors=3)
    result.stdout.fnmatch_lines_random(
        ["*table on line 2 never runs*", "*Give test_no_cluster the cluster fixture*", "*ignores these arguments*"]
    )
