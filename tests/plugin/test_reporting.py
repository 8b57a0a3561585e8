import shutil
from pathlib import Path

import pytest

RACE = Path(__file__).parents[2] / "examples" / "race"


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.runpytest_subprocess("-p", "kvtest.plugin", *arguments)


def pages_in(folder):
    return {page.name.rpartition("-")[0]: page.read_text() for page in folder.iterdir()}


def test_each_failed_cluster_test_gets_one_page(run, pytester):
    pytester.makeini("[pytest]\nkvtest_report = out/pages")
    pytester.makepyfile(
        test_it="""
        import pytest

        @pytest.fixture
        def broken_start(cluster): raise RuntimeError("at the start")

        @pytest.fixture
        def broken_end():
            yield
            raise RuntimeError("at the end")

        def test_passes(cluster): pass
        def test_skips(cluster): pytest.skip("no")
        @pytest.mark.xfail
        def test_is_known_to_fail(cluster): assert False
        def test_has_no_cluster(): assert False
        def test_setup(broken_start): pass
        def test_teardown(broken_end, cluster): pass
        def test_twice(broken_end, cluster): pytest.fail("in the middle", pytrace=False)

        def test_call(cluster, make):
            cluster.create(make.pod(name="web"))
            cluster.apply("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {word: swordfish}}")
            assert "swordfish" == "herring"
        """
    )

    result = run("--show-capture=no", "--color=yes")

    pages = pages_in(pytester.path / "out" / "pages")
    assert sorted(pages) == [f"test_it-test_{name}" for name in ("call", "setup", "teardown", "twice")]
    assert all(str(page) in result.stdout.str() for page in (pytester.path / "out" / "pages").iterdir())
    assert "RuntimeError: at the start" in pages["test_it-test_setup"]
    assert "failed in teardown" in pages["test_it-test_teardown"]
    assert "in the middle" in pages["test_it-test_twice"]
    assert "Pod web" in pages["test_it-test_call"]
    assert "assert '***' == 'herring'" in pages["test_it-test_call"]
    assert not any(text in pages["test_it-test_call"] for text in ("swordfish", "u001b"))


def test_file_names_are_safe_and_distinct_under_xdist(run, pytester):
    ids = ["../../up", "a/b", "a:b", "A:B", "\u00e9", "\u00e8", "a" + "x" * 300, "b" + "x" * 300]
    pytester.makepyfile(
        f"import pytest\n@pytest.mark.parametrize('id', {ids!a})\ndef test_it(cluster, id): assert False"
    )

    result = run("-p", "xdist.plugin", "-n2", "--kvtest-report=pages")

    pages = list(pytester.path.rglob("*.html"))
    assert len({page.name.lower() for page in pages}) == len(ids)
    for page in pages:
        assert page.parent == pytester.path / "pages"
        assert page.stem.isascii()
        assert page.stem.replace("-", "_").isidentifier()
        assert str(page) in result.outlines


def test_an_explored_test_gets_a_page_for_its_reported_run(run, pytester):
    shutil.copytree(RACE, pytester.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "__pycache__"))

    result = run("--kvtest-explore=200", "--kvtest-report=pages")

    (page,) = pages_in(pytester.path / "pages").values()
    assert page.count('"kind":"fault"') == 1
    assert "its Pod cache falls behind" in page
    assert next(line for line in result.outlines if line.startswith("Replay: ")) in page


def test_a_folder_that_cannot_be_written_does_not_hide_the_failure(run, pytester):
    pytester.makepyfile("def test_it(cluster): open('pages', 'w').close(); assert 1 == 2")

    late = run("--kvtest-report=pages")
    early = run("--kvtest-report=pages/below")

    late.assert_outcomes(failed=1)
    late.stdout.fnmatch_lines(["E*assert 1 == 2", "The page could not be written: *pages*"])
    early.stderr.fnmatch_lines(["ERROR: --kvtest-report takes a folder, but *pages is a file"])
