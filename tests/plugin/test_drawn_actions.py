from pathlib import Path

import pytest

from tests.test_docs import samples

PAGE = Path(__file__).parents[2] / "docs" / "drawn-actions.md"


@pytest.mark.slow
def test_the_explorer_reports_what_the_page_shows_and_its_token_replays(pytester, monkeypatch):
    report = PAGE.read_text().partition("```text\n")[2].partition("```")[0].replace("...\n", "").splitlines()
    [source], token = samples(PAGE), report[-1].rpartition("=")[2]
    test = source[source.index("def test_") :]
    pinned = f"@pytest.mark.kvtest_replay({token!r})\n{test}"
    renamed = pinned.replace("their_themes", "renamed").replace("def delete", "def drop").replace("delete,", "drop,")
    pytester.makepyfile(
        test_themes="\n".join(["import pytest", source, pinned.replace("their_themes", "pinned"), renamed])
    )
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    result = pytester.runpytest_subprocess("-p", "kvtest.plugin", "--kvtest-explore=100")

    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(
        [*report, "*(replayed, 3 actions; 0 faults)", "*no longer offers 1 of the token's actions*"]
    )
