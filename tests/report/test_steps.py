"""What the file holds, whether or not the page shows it."""

import base64
import json
import re

import pytest

from kvtest import FakeCluster
from kvtest.report.page import render
from kvtest.timeline.recording import Timeline


@pytest.fixture
def fake():
    with FakeCluster() as cluster:
        yield cluster


def secret(**values):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": values}


def config_map(**data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "notes"}, "data": data}


def data_in(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_a_secrets_values_are_masked_but_a_change_still_shows(fake):
    (login,) = fake.apply([secret(pin="q7z")])
    fake.patch(login, {"stringData": {"pin": "w9x"}})
    fake.delete(login)

    page = render(fake.timeline, title="test")

    assert not re.search("q7z|w9x|cTd6|dzl4", page)
    assert data_in(page)["steps"][-2]["changes"] == [{"field": "data.pin", "old": "'***'", "new": "'***'"}]


@pytest.mark.parametrize("value", ["swordfish", 'sword\'fish\n\t"swordfish" \u00e9', "swordfish and chips " * 40])
def test_copies_of_a_secrets_value_are_masked(fake, value):
    encoded = base64.b64encode(value.encode()).decode()
    quoted = f"cannot log in with {value} or {value!r} or {json.dumps(value)} or {encoded}"
    notes = fake.create(config_map(early=quoted))
    fake.create(secret(word=value))
    fake.patch(notes, {"data": {"late": value, "swordfish" if value == "swordfish" else "key": quoted}})
    about = {"kind": "ConfigMap", "namespace": "default", "name": "notes"}
    event = {"apiVersion": "v1", "kind": "Event", "metadata": {"name": "e"}, "involvedObject": about}
    fake.create(event | {"message": quoted})
    fake.faults.note("test", quoted)

    page = render(fake.timeline, title=quoted, facts=[quoted], failure=quoted)

    assert "cannot log in with ***" in page
    assert "sword" not in page
    assert encoded[:8] not in page


def test_a_secret_is_remembered_after_its_write_was_dropped(fake):
    fake.create(secret(word="swordfish"))
    fake.create(config_map(copy="swordfish"))
    latest = Timeline(0, capacity=1)
    for entry in fake.timeline:
        latest.add(entry)

    assert "copy: '***'" in render(latest, title="test")


def test_an_event_belongs_to_the_object_that_it_is_about(fake):
    notes = fake.create(config_map())
    about = {"apiVersion": "v1", "kind": "ConfigMap", "namespace": "default", "name": notes.name}
    event = {"apiVersion": "v1", "kind": "Event", "metadata": {"name": "e"}, "involvedObject": about}
    fake.create(event | {"type": "Warning", "reason": "Empty", "message": "no data"})

    created, warned = data_in(render(fake.timeline, title="test"))["steps"][-2:]

    assert (warned["object"], warned["kind"], warned["text"]) == (
        created["object"],
        "warning",
        "Warning Empty: no data",
    )
