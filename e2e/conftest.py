from pathlib import Path


def pytest_itemcollected(item):
    """Every scenario also shows that the Roles in deploy/ are enough, and skips no check at rest in silence."""
    if item.path.is_relative_to(Path(__file__).parent):
        item.add_marker("kvtest_shipped_roles")
        item.add_marker("kvtest_strict_waivers")
