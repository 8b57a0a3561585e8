import os
from pathlib import Path

import pytest

# pytester unloads whatever is first imported during a test, and this extension module cannot be loaded twice.
import re2  # noqa: F401

pytest_plugins = ["pytester", "tests.programs", "tests.real_servers"]


def pytest_collection_finish():
    """Under `make coverage`, the workers are measured by now. The programs that tests start would only be slowed."""
    os.environ.pop("COVERAGE_PROCESS_CONFIG", None)


@pytest.fixture(scope="session")
def shared():
    """Upstream's CRDs, examples and traces, which lie beside the checkout and are not ours to ship."""
    folder = Path(__file__).resolve().parent.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference material in ../shared")
    return folder


@pytest.fixture
def either(cluster):
    """For a row of docs/differences.md: picks what to expect from the column of the back end in use."""
    return lambda *, fake, real: fake if cluster.offers("fake-server") else real
