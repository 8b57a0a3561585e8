TESTS = """
    import pytest

    def reap(name, namespace, core_v1):
        core_v1.delete_namespaced_config_map(name, namespace)

    def test_explored(cluster, make):
        cluster.start(reap, watch="ConfigMap")
        cluster.wait_for(cluster.create(make.config_map()), "gone")

    @pytest.mark.parametrize("case", range(21))
    def test_bare(cluster, case): ...

    @pytest.mark.kvtest_explore
    def test_marked(cluster):
        cluster.backend.waiter.go_live()

    @pytest.mark.kvtest_explore
    def test_no_cluster(): ...

    @pytest.mark.kvtest_explore(0)
    def test_opted_out(cluster): ...

    def test_broken(cluster):
        assert False

    def test_unit(): ...
"""


def test_the_summary_names_each_test_that_was_left_out_and_marked_ones_warn(pytester):
    pytester.makepyfile(test_it=TESTS)
    result = pytester.runpytest("-p", "no:asyncio", "--kvtest-explore=2", "-W", "always::kvtest.KvtestWarning")
    result.assert_outcomes(passed=26, failed=1, warnings=2)
    result.stdout.fnmatch_lines(["*test_marked is marked kvtest_explore, but was not explored: *real time*"])
    result.stdout.fnmatch_lines(
        [
            "tests: 1, runs: *",
            "1 test left out: it fails before any new fault is tried",
            "  test_it.py::test_broken",
            "1 test left out: marked kvtest_explore(0)",
            "  test_it.py::test_opted_out",
            "21 tests left out: no controller or operator is started with cluster.start",
            "  test_it.py: test_bare[[]x21]",
            "1 test left out: the cluster fixture is not used",
            "  test_it.py::test_no_cluster",
            "1 test left out: the cluster goes over to real time*",
            "  test_it.py::test_marked",
        ],
        consecutive=True,
    )
