"""`faults.restart(stale=)` on a program in virtual time."""

import signal

import pytest
from kubernetes import client, config, watch

from kvtest import UsageError

pytestmark = pytest.mark.kvtest_needs("virtual-clock")


@pytest.fixture
def old(cluster, make):
    """A version of a ConfigMap that has been changed since."""
    first = cluster.create(make.config_map(name="tea", data={"sort": "green"}))
    cluster.patch(first, {"data": {"sort": "black"}})
    return first


def core_v1():
    config.load_incluster_config()
    return client.CoreV1Api()


def test_the_first_list_at_version_zero_is_old_and_a_watch_from_it_catches_up(cluster, old):
    seen = []

    def main():
        config_maps = core_v1().list_namespaced_config_map
        lists = [
            config_maps(cluster.namespace, field_selector="metadata.name=tea", resource_version=version)
            for version in (None, "0", "0")
        ]
        seen.extend(each.items[0].data["sort"] for each in lists)
        since = lists[1].metadata.resource_version
        for event in watch.Watch().stream(config_maps, cluster.namespace, resource_version=since):
            seen.append(f"{event['type']} {event['object'].data['sort']}")

    cluster.spawn(main)
    cluster.settle()
    assert seen == ["black"] * 3

    cluster.faults.restart("main", stale=old)
    cluster.settle()

    assert seen[3:] == ["black", "green", "black", "MODIFIED black"]


def test_a_get_and_a_watch_with_no_version_see_the_present(cluster, old):
    seen = []

    def main():
        api = core_v1()
        api.list_namespaced_config_map(cluster.namespace, resource_version="0")
        seen.append(api.read_namespaced_config_map("tea", cluster.namespace).data["sort"])
        events = watch.Watch().stream(
            api.list_namespaced_config_map, cluster.namespace, field_selector="metadata.name=tea"
        )
        seen.extend(event["object"].data["sort"] for event in events)

    cluster.spawn(main)
    cluster.settle()

    cluster.faults.restart("main", stale=old)
    cluster.settle()

    assert seen == ["black"] * 4


def test_a_program_that_lists_only_the_present_cannot_be_given_the_past(cluster, old):
    cluster.spawn(lambda: (core_v1().list_namespaced_config_map(cluster.namespace), signal.pause()), name="main")
    cluster.settle()

    with pytest.raises(UsageError, match="has not listed them with resourceVersion=0"):
        cluster.faults.restart("main", stale=old)
