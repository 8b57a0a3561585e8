import re
import shutil
from pathlib import Path

import pytest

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


@pytest.mark.parametrize(("marker", "outcome"), [("0", {"passed": 1}), ("'many'", {"failed": 1})])
def test_the_marker_can_opt_out_and_is_checked(run, pytester, marker, outcome):
    test = pytester.path / "test_website.py"
    test.write_text(
        test.read_text().replace("def test_", f"import pytest\n@pytest.mark.kvtest_explore({marker})\ndef test_")
    )
    result = run("--kvtest-explore=200")
    result.assert_outcomes(**outcome)
    assert "Leaked" not in result.stdout.str()
