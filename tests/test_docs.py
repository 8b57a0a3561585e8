"""The Python samples in the manual run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def samples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def name(page):
    return str(page.relative_to(ROOT))


def test_the_samples_of_each_page_pass_as_one_test_module(pytester, monkeypatch):
    modules = {"test_" + re.sub(r"\W", "_", name(page)): "\n\n".join(samples(page)) for page in PAGES if samples(page)}
    pytester.makepyfile(**modules)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    plugins = (
        "-p",
        "kvtest.plugin",
        "-p",
        "pytest_asyncio.plugin",
        "-o",
        "asyncio_default_fixture_loop_scope=function",
    )

    result = pytester.runpytest_subprocess(*plugins, "-W", "error")

    assert result.ret == pytest.ExitCode.OK
    assert result.parseoutcomes()["passed"] >= len(modules)


def test_the_explorer_finds_what_the_tutorial_says(pytester, monkeypatch):
    pytester.makepyfile("\n\n".join(samples(ROOT / "docs" / "tutorial.md")))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    result = pytester.runpytest_subprocess("-p", "kvtest.plugin", "-k", "backup_is_made", "--kvtest-explore=200")

    result.stdout.fnmatch_lines(["Leaked or duplicated: ConfigMap objects   (run *, 1 fault*"])


@pytest.mark.real_server
def test_the_tutorial_passes_on_a_real_server(real_binaries, pytester, monkeypatch):
    pytester.makepyfile("\n\n".join(samples(ROOT / "docs" / "tutorial.md")))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    real = "--kvtest-backend=apiserver", f"--kvtest-k8s={real_binaries.k8s}", f"--kvtest-assets={real_binaries.folder}"

    pytester.runpytest_subprocess("-p", "kvtest.plugin", "-W", "error", *real).assert_outcomes(passed=3, skipped=1)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), f"{path} is missing"
        assert not anchor or anchor in anchors(target), f"{path} has no heading {anchor}"
