"""`faults.restart(stale=)` on a program in virtual time."""

import pytest
from kubernetes import client, config, watch


@pytest.mark.kvtest_needs("virtual-clock")
def test_only_the_list_is_old_and_a_watch_from_it_catches_up(cluster, make):
    old = cluster.create(make.config_map(name="tea", data={"sort": "green"}))
    cluster.patch(old, {"data": {"sort": "black"}})
    seen = []

    def main():
        config.load_incluster_config()
        api, namespace = client.CoreV1Api(), cluster.namespace
        listed = api.list_namespaced_config_map(namespace, field_selector="metadata.name=tea", resource_version="0")
        seen.append(f"list {listed.items[0].data['sort']}")
        seen.append(f"get {api.read_namespaced_config_map('tea', namespace).data['sort']}")
        since = listed.metadata.resource_version
        for event in watch.Watch().stream(api.list_namespaced_config_map, namespace, resource_version=since):
            seen.append(f"{event['type']} {event['object'].data['sort']}")

    cluster.spawn(main)
    cluster.settle()
    assert seen == ["list black", "get black"]

    cluster.faults.restart("main", stale=old)
    cluster.settle()

    assert seen[2:] == ["list green", "get black", "MODIFIED black"]
