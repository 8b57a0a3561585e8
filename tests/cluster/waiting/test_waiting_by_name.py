import asyncio

import pytest

from kvtest import UsageError, WaitTimeout
from kvtest.api.core import ConfigMap


@pytest.fixture
def settings(cluster):
    return cluster.create(ConfigMap(metadata={"name": "a"}, data={"state": "on"}))


@pytest.mark.parametrize("until", [lambda found: found.data["state"] == "on", {"data": {"state": "on"}}])
def test_a_goal_can_follow_a_kind_and_a_name(cluster, settings, until):
    assert cluster.wait_for("ConfigMap", "a", until).uid == settings.uid
    assert asyncio.run(cluster.async_wait_for(ConfigMap, settings.key, until)).uid == settings.uid

    cluster.patch(settings, {"data": {"state": "off"}})
    with pytest.raises(WaitTimeout):
        cluster.wait_for("ConfigMap", "a", until, timeout=0)


def test_a_name_can_be_awaited_until_it_is_gone(cluster, settings):
    with pytest.raises(WaitTimeout, match="to be gone"):
        cluster.wait_for("ConfigMap", "a", "gone", timeout=0)

    cluster.delete(settings)

    assert cluster.wait_for("ConfigMap", "a", "gone") is None


def test_a_name_is_needed_after_a_kind_and_nowhere_else(cluster, settings):
    with pytest.raises(UsageError, match="name comes second"):
        cluster.wait_for("ConfigMap", lambda found: True)
    with pytest.raises(UsageError, match="takes one goal"):
        cluster.wait_for(settings, "a", "gone")
