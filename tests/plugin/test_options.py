"""Ini keys, in each of the forms that pytest's configuration files allow."""

import pytest

from kvtest.plugin import options

TABLES = [
    "[tool.pytest.ini_options]",
    pytest.param("[tool.pytest]", marks=pytest.mark.skipif(pytest.version_tuple < (9,), reason="new in pytest 9")),
]


@pytest.fixture
def parse(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.parseconfig("-p", "kvtest.plugin", *arguments)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    ("written", "meant"),
    [('["a b", "c,d"]', ["a b", "c,d"]), ('"a, b"', ["a", "b"]), ('"""\na\nb\n"""', ["a", "b"]), ("[]", [])],
)
def test_paths_in_toml(pytester, parse, table, written, meant):
    pytester.makepyprojecttoml(f"{table}\nkvtest_crds = {written}")

    assert options.paths(parse(), "crds") == [pytester.path / name for name in meant]


def test_an_ini_file_may_list_one_to_a_line(pytester, parse):
    pytester.makeini("[pytest]\nkvtest_assets =\n  a\n  b c\nkvtest_k8s =\n  1.30,\n  1.34")

    assert options.paths(parse(), "assets") == [pytester.path / "a", pytester.path / "b c"]
    assert options.versions(parse()) == ["1.30", "1.34"]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("quote", ["", '"'])
def test_numbers_and_switches_in_toml(pytester, parse, table, quote):
    pytester.makepyprojecttoml(f"{table}\nkvtest_seed = {quote}7{quote}\nkvtest_least_roles = {quote}true{quote}")

    assert (options.seed(parse()), options.switch(parse(), "least-roles")) == (7, True)
    assert options.seed(parse("-o", "kvtest_seed=8")) == 8
    assert options.seed(parse("--kvtest-seed=9")) == 9


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "line", ["kvtest_k8s = [1.30]", "kvtest_k8s = 1.3e3", "kvtest_k8s = []", 'kvtest_seed = ["1"]']
)
def test_a_value_of_the_wrong_shape_is_refused_by_name(pytester, parse, table, line):
    pytester.makepyprojecttoml(f"{table}\n{line}")

    with pytest.raises(pytest.UsageError, match=r"kvtest.(k8s|seed) takes"):
        options.seed(parse()), options.versions(parse())
