"""`python -m pytest -p tests.mutants.plugin --mutant NAME` runs any tests against that mutant."""

import pytest

from tests.mutants.catalogue import all_mutants


def pytest_addoption(parser):
    parser.addoption("--mutant", choices=list(all_mutants()), required=True)


def pytest_configure(config):
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    all_mutants()[config.getoption("mutant")].put_back(patch.setattr)
