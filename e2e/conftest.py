from pathlib import Path


def pytest_itemcollected(item):
    """Every scenario also shows that the Roles in deploy/ are enough."""
    if item.path.is_relative_to(Path(__file__).parent):
        item.add_marker("kvtest_shipped_roles")
