"""Each kind's selectable fields, and the columns of `kubectl get`."""

import json

import pytest

TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"
WAITING = {"name": "main", "restartCount": 3, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}
RUNNING = {"name": "main", "ready": True, "state": {"running": {}}}
INITIALISED = {"spec.initContainers": [{"name": "init", "image": "a"}]}


@pytest.mark.parametrize(
    ("kind", "edits", "selector"),
    [
        ("Pod", {"spec.nodeName": "n1"}, "spec.nodeName=n1,status.phase=Pending"),
        ("Secret", {"type": "special"}, "type=special"),
        ("Node", {"spec.unschedulable": True}, "spec.unschedulable=true"),
    ],
)
def test_field_selector_picks_by_the_kinds_own_fields(cluster, objects, kind, edits, selector):
    wanted = objects.create(kind, edits)
    objects.create(kind, {"metadata.name": f"other-{cluster.namespace}"})

    assert [obj.raw["metadata"]["uid"] for obj in cluster.list(kind, fields=selector)] == [wanted["metadata"]["uid"]]


@pytest.mark.parametrize(
    ("kind", "edits", "status", "cells"),
    [
        ("Pod", {}, {}, {"Ready": "0/1", "Status": "Pending", "Node": "<none>"}),
        ("Pod", {}, {"phase": "Running", "containerStatuses": [RUNNING]}, {"Ready": "1/1", "Status": "Running"}),
        ("Pod", {}, {"containerStatuses": [WAITING]}, {"Status": "CrashLoopBackOff", "Restarts": "3"}),
        ("Pod", INITIALISED, {"initContainerStatuses": [{"name": "init"}]}, {"Status": "Init:0/1"}),
        ("Deployment", {}, {"replicas": 1, "readyReplicas": 1}, {"Ready": "1/1", "Selector": "app=a"}),
        ("Job", {}, {"succeeded": 1}, {"Completions": "1/1", "Images": "app:1"}),
        ("Service", {"spec.type": "LoadBalancer"}, {}, {"External-IP": "<pending>"}),
        ("PodDisruptionBudget", {}, {}, {"Min Available": "1", "Max Unavailable": "N/A"}),
    ],
)
def test_table_shows(server, objects, kind, edits, status, cells):
    obj = objects.new(kind, edits)
    resource = server.api.resource(obj["apiVersion"], f"{kind.lower()}s")
    resource.send("create", body=obj)
    resource.patch({"status": status}, "a/status")

    table = json.loads(server.http("GET", resource.request("list").path, Accept=TABLE).body)

    headings = [column["name"] for column in table["columnDefinitions"]]
    assert cells.items() <= dict(zip(headings, table["rows"][0]["cells"], strict=True)).items()


@pytest.mark.parametrize(
    ("seconds", "age"), [(119, "119s"), (303, "5m3s"), (7200, "120m"), (4 * 3600 + 60, "4h1m"), (50 * 3600, "2d2h")]
)
def test_age_is_as_precise_as_it_is_young(server, seconds, age):
    server.api.configmaps.create()
    server.time += seconds

    table = json.loads(server.http("GET", "/api/v1/namespaces/default/configmaps/a", Accept=TABLE).body)

    assert table["rows"][0]["cells"] == ["a", 0, age]
