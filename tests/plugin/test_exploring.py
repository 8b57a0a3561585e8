import re
import shutil
import textwrap
from pathlib import Path

import pytest

from kvtest.explore.schedule import Disturbance, digest, to_token

RACE = Path(__file__).parents[2] / "examples" / "race"
FORMAT_1_TOKEN = "1:AN_r-AC8RUsqeDQ"
"""Users keep tokens in their tests, so this one must replay for ever."""


@pytest.fixture
def run(pytester, monkeypatch):
    """Runs pytest in a copy of the example with a race."""
    shutil.copytree(RACE, pytester.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.runpytest_subprocess("-p", "kvtest.plugin", *arguments)


def token_in(result):
    return re.search(r"--kvtest-replay=(\S+)", result.stdout.str())[1]


def test_the_plain_test_passes_and_the_explorer_tells_how_it_fails(run):
    run().assert_outcomes(passed=1)
    result = run("--kvtest-explore=200")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        [
            "Leaked or duplicated: Pod objects owned by a Website   (run *, 1 fault*)",
            "*website-controller  Pod blog-*created*",
            "*website-controller  FAULT*its Pod cache falls behind",
            "*website-controller  Pod blog-*created*",
            "Replay: pytest test_website.py::test_a_website_gets_a_server --kvtest-replay=1:*",
            "tests: 1, runs: *, single faults: * of *, combinations: *",
        ]
    )


def test_other_processes_find_the_same_and_can_replay_it(run, pytester):
    token = token_in(run("--kvtest-explore=200", "--kvtest-seed=7"))
    arguments = ("-p", "kvtest.plugin", "-p", "xdist.plugin")
    assert (
        token_in(pytester.runpytest_subprocess(*arguments, "-n1", "--kvtest-explore=200", "--kvtest-seed=7")) == token
    )
    replayed = pytester.runpytest_subprocess(*arguments, f"--kvtest-replay={token}")
    replayed.stdout.fnmatch_lines(["Leaked or duplicated: * (replayed, 1 fault)"])


def test_a_pinned_token_fails_until_the_bug_is_mended(run, pytester):
    test, operator = pytester.path / "test_website.py", pytester.path / "website_operator.py"
    pin = f"import pytest\n@pytest.mark.kvtest_replay({FORMAT_1_TOKEN!r})\ndef test_"
    test.write_text(test.read_text().replace("def test_", pin))
    run().stdout.fnmatch_lines(["Leaked or duplicated: *"])

    operator.write_text(operator.read_text().replace("self.pods_by_owner[website.uid]", "self.client.list(Pod)"))
    run().assert_outcomes(passed=1)


def test_a_token_says_when_the_code_has_changed_too_much(run, pytester):
    test = pytester.path / "test_website.py"
    test.write_text(test.read_text().replace("start(WebsiteController)", "start(WebsiteController, name='other')"))
    run(f"--kvtest-replay={FORMAT_1_TOKEN}").stdout.fnmatch_lines(["The code has changed too much for the replay*"])


def test_each_run_gets_fresh_function_fixtures_and_shares_wider_ones(run, pytester):
    pytester.makepyfile(
        test_fixtures="""
        import pytest
        from website_operator import WebsiteController

        log = []

        @pytest.fixture(scope="module")
        def wide():
            log.append("wide")

        class TestInAClass:
            @pytest.mark.kvtest_explore(3)
            def test_explored(self, cluster, make, wide, tmp_path):
                assert not hasattr(self, "ran")
                self.ran = True
                (tmp_path / "new").mkdir()
                log.append("run")
                cluster.start(WebsiteController)
                cluster.create(make.pod())

        def test_afterwards():
            assert log == ["wide"] + ["run"] * 6  # twice undisturbed, three explored, and the one that is reported
        """
    )
    run("test_fixtures.py").assert_outcomes(passed=2)


@pytest.mark.parametrize(
    ("marker", "outcome"),
    [("0", {"passed": 1}), ("may_vary='Pod'", {"passed": 1}), ("'many'", {"failed": 1}), ("1e2", {"failed": 1})],
)
def test_the_marker_can_opt_out_and_is_checked(run, pytester, marker, outcome):
    test = pytester.path / "test_website.py"
    test.write_text(
        test.read_text().replace("def test_", f"import pytest\n@pytest.mark.kvtest_explore({marker})\ndef test_")
    )
    result = run("--kvtest-explore=200")
    result.assert_outcomes(**outcome)
    assert "Leaked" not in result.stdout.str()


def run_on_website(run, pytester, tests, *arguments):
    """Runs further tests of the example's operator. `deploy` is the body of its own."""
    header = "import itertools, pytest\nfrom test_website import test_a_website_gets_a_server as deploy\n"
    pytester.makepyfile(test_further=header + textwrap.dedent(tests))
    return run("test_further.py", *arguments)


def test_every_pin_is_replayed_and_the_search_comes_after(run, pytester):
    harmless = to_token(0, (Disturbance(digest("turn website-controller"), 0, digest("resync")),))
    tests = f"""
        @pytest.mark.kvtest_replay(token={FORMAT_1_TOKEN!r})
        @pytest.mark.kvtest_replay({harmless!r})
        def test_two_pins(cluster):
            deploy(cluster)

        @pytest.mark.kvtest_replay({harmless!r})
        def test_one_pin(cluster):
            deploy(cluster)
    """
    run_on_website(run, pytester, tests).assert_outcomes(failed=1, passed=1)
    run_on_website(run, pytester, tests, "--kvtest-explore=20").assert_outcomes(failed=2)


def test_what_stops_the_undisturbed_run_is_reported(run, pytester):
    tests = """
        from website_operator import WebsiteController

        runs = itertools.count()

        @pytest.mark.kvtest_explore(also=["recreat"])
        def test_mistyped_fault(cluster):
            deploy(cluster)

        @pytest.mark.kvtest_explore(run=3)
        def test_mistyped_keyword(cluster):
            deploy(cluster)

        def test_cannot_restart(cluster):
            lives = iter([1])

            class Fragile(WebsiteController):
                def __init__(self, context):
                    super().__init__(context)
                    assert next(lives, None), "started twice"

            cluster.start(Fragile)

        def test_flaky(cluster):
            deploy(cluster)
            assert next(runs)
    """
    result = run_on_website(run, pytester, tests, "--kvtest-explore=5")
    result.assert_outcomes(failed=3, passed=1, errors=1)
    for line in (
        "*Did you mean 'recreate'*",
        "*Did you mean 'runs'*",
        "The test itself passed.*",
        "Not deterministic*",
    ):
        result.stdout.fnmatch_lines([line])


def test_a_failure_in_teardown_is_told_once_and_a_skip_is_no_finding(run, pytester):
    tests = """
        @pytest.fixture
        def one_pod_at_the_end(cluster):
            yield
            assert len(cluster.list("Pod")) == 1

        @pytest.mark.kvtest_explore(20, may_vary="Pod")
        def test_in_teardown(cluster, one_pod_at_the_end):
            deploy(cluster)

        @pytest.mark.kvtest_explore(20)
        def test_skips(cluster):
            deploy(cluster)
            if len(cluster.list("Pod")) > 1:
                pytest.skip("only ever under a fault")
    """
    result = run_on_website(run, pytester, tests)
    result.assert_outcomes(passed=2, errors=1)
    result.stdout.fnmatch_lines(["Replay: *test_in_teardown*"])
    result.stdout.no_fnmatch_line("*Not deterministic*")


@pytest.mark.skipif(not hasattr(pytest, "Subtests"), reason="subtests came with pytest 9")
def test_a_subtest_fails_once(run, pytester):
    tests = """
        @pytest.mark.kvtest_explore(20, may_vary="Pod")
        def test_with_subtests(cluster, subtests):
            deploy(cluster)
            with subtests.test("one pod"):
                assert len(cluster.list("Pod")) == 1
    """
    output = run_on_website(run, pytester, tests).stdout.str()
    assert (output.count("SUBFAILED"), output.count("Replay: "), output.count("Not deterministic")) == (1, 1, 0)
