"""`python -m pytest -p tests.known_defects.plugin --defect NAME` runs any tests with that defect put back."""

import pytest

from tests.known_defects.catalogue import all_defects


def pytest_addoption(parser):
    parser.addoption("--defect", choices=list(all_defects()), required=True)


def pytest_configure(config):
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    all_defects()[config.getoption("defect")].put_back(patch.setattr)
