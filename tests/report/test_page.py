"""The page in a browser."""

from itertools import pairwise

import pytest

from kvtest import FakeCluster
from kvtest.bundles.make import Make
from kvtest.timeline.entries import Note, Write
from kvtest.timeline.recording import Timeline

HOSTILE = '</script><!--<script><img src=x onerror="alert(1)">&amp; $title ${run} \u202e\u2028 \U0001f600'


@pytest.fixture(scope="module")
def migration():
    """The timeline of a migration that meets a fault, and whose target then dies."""
    make = Make("report")
    with FakeCluster() as cluster:
        kubevirt = cluster.start("kubevirt")
        vmi = cluster.wait_for(cluster.create(make.vmi(name="guest")), phase="Running", condition="LiveMigratable")
        cluster.faults.fail("create", "Pod", by="migration-controller")
        with kubevirt.hold_transfer(vmi):
            move = cluster.wait_for(cluster.create(make.migration(vmi, name="move")), phase="Running")
            cluster.kubernetes.crash(kubevirt.target_pod(move))
            cluster.wait_for(move, phase="Failed")
    return cluster.timeline


def thing(name, **fields):
    return {"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": name}} | fields


def timeline_of(*versions, capacity=None):
    """One object's versions, a second apart. `None` is a time at which it does not exist."""
    timeline = Timeline(0, capacity)
    for time, (old, new) in enumerate(pairwise(versions)):
        timeline.add(Write(time, "test", "update", "", old, new))
    return timeline


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def lane(page, name):
    return page.locator(".lane").filter(has=page.locator(".name").get_by_text(name, exact=True))


def chosen(page):
    return page.locator("#log [aria-selected] .text").text_content()


def test_each_actor_has_a_lane_with_a_mark_for_each_of_its_steps(show, migration):
    page = show(migration)

    assert {"test", "vmi-controller", "migration-controller"} <= set(texts(page, ".actor .name"))
    for actor in texts(page, ".actor .name"):
        assert lane(page, actor).locator(".mark").count() == texts(page, "#log .who").count(actor)


def test_phases_follow_one_another_with_room_for_their_names(show, migration):
    phases = lane(show(migration), "VMIM move").locator(".phase")

    names = ["Pending", "Scheduling", "Scheduled", "PreparingTarget", "TargetReady", "Running", "Failed"]
    assert [name for name in phases.all_text_contents() if name] == names
    boxes = [phase.bounding_box() for phase in phases.all()]
    assert [box["x"] + box["width"] for box in boxes[:-1]] == [box["x"] for box in boxes[1:]]
    assert phases.evaluate_all("bars => bars.every(bar => bar.scrollWidth <= bar.clientWidth)")


def test_steps_of_one_instant_stand_apart_and_the_ruler_marks_each_new_time(show):
    timeline = Timeline(100)
    for time in (100, 100, 100, 190.5):
        timeline.add(Note(time, "controller", "error", "will retry"))

    page = show(timeline)

    xs = [pin.bounding_box()["x"] for pin in page.locator(".pin").all()]
    assert xs == sorted(set(xs))
    assert texts(page, ".instant") == ["0:00.000", "1:30.500"]


def test_a_deleted_object_leaves_a_gap_until_it_is_made_again(show):
    running = thing("a", status={"phase": "Running"})
    deleting = running | {"metadata": {"name": "a", "deletionTimestamp": "2025-01-01T00:00:00Z"}}

    page = show(timeline_of(None, running, deleting, None, running))

    assert page.locator(".phase").evaluate_all("bars => bars.map(bar => bar.matches('.deleting'))") == [0, 1, 0]
    _, last, successor = (phase.bounding_box() for phase in page.locator(".phase").all())
    assert last["x"] + last["width"] < successor["x"]


def test_it_opens_on_the_first_fault(show, migration):
    page = show(migration, failure="assert 'Failed' == 'Succeeded'")

    assert texts(page, "#failure") == ["assert 'Failed' == 'Succeeded'"]
    assert texts(page, "#detail h2") == ["Injected fault"]
    assert "create Pod" in chosen(page)
    assert lane(page, "migration-controller").locator(".chosen .fault").count() == 1


def test_a_click_on_a_phase_a_mark_or_a_row_shows_the_diff(show, migration):
    page = show(migration)

    lane(page, "VMIM move").get_by_text("Failed").click()
    phase = page.locator(".diff").filter(has=page.get_by_text("status.phase", exact=True))
    assert (texts(phase, "del"), texts(phase, "ins")) == (["Running"], ["Failed"])

    lane(page, "test").locator(".pin").first.click()
    assert "kind: VirtualMachineInstance\n" in texts(page, "#detail ins")[0]

    page.locator("#log .of-warning", has_text="FailedMigration").first.click()
    assert texts(page, "#detail .message")[0].startswith("Warning FailedMigration: ")


def test_values_keep_their_types_in_a_diff(show):
    page = show(timeline_of(thing("a", spec={"on": "true", "size": 0}), thing("a", spec={"on": True, "size": 2**63})))

    assert texts(page, "#detail del") == ["'true'", "0"]
    assert texts(page, "#detail ins") == ["true", "9223372036854775808"]


def test_the_keyboard_reaches_every_step(show):
    timeline = timeline_of(None, thing("a"), thing("a", spec={"size": 1}))
    timeline.add(Note(2, "test", "fault", "crashes"))
    timeline.add(Write(3, "test", "delete", "", thing("a"), None))
    page = show(timeline)

    visited = []
    for key in ("Home", "ArrowLeft", "ArrowRight", "End", "ArrowDown", "f", "ArrowUp"):
        page.keyboard.press(key)
        visited.append(chosen(page))

    assert visited == ["created", "created", "spec.size=1", "deleted", "deleted", "crashes", "spec.size=1"]
    assert texts(page, "#detail h3") == ["spec.size"]


def test_the_filter_keeps_an_objects_steps_and_the_faults(show, migration):
    page = show(migration)
    everything = texts(page, "#log li")

    lane(page, "VMIM move").get_by_role("button").click()
    assert texts(page, ".object .name") == ["VMIM move"]
    assert set(texts(page, "#log .subject")) == {"VMIM move", "Injected fault", "Sync failed"}

    page.keyboard.press("Escape")
    assert texts(page, "#log li") == everything

    page.keyboard.type("/pod ")
    assert [name.split()[0] for name in texts(page, ".object .name")] == ["Pod", "Pod"]


def test_events_and_set_up_can_be_switched(show):
    event = thing("e", kind="Event", involvedObject={"kind": "Thing", "name": "a"})
    timeline = Timeline(0)
    timeline.add(Write(0, "seed", "create", "", None, thing("a")))
    timeline.add(Write(0, "test", "create", "", None, event))
    timeline.add(Write(0, "test", "create", "", None, event | {"type": "Warning"}))

    page = show(timeline)
    assert page.locator("#log .event, #log .warning").count() == 2
    assert "seed" not in texts(page, ".actor .name")

    page.get_by_label("Events").uncheck()
    page.get_by_label("Set-up").check()

    assert page.locator("#log .event, #log .warning").count() == 0
    assert "seed" in texts(page, ".actor .name")


def test_hostile_text_stays_text(show):
    before = thing(HOSTILE)
    after = thing(HOSTILE, status={"phase": HOSTILE}, spec={HOSTILE: "\ud800"})
    event = thing("e", kind="Event", involvedObject={"kind": HOSTILE, "name": "__proto__"}, message=HOSTILE)
    timeline = Timeline(0)
    timeline.add(Write(0, HOSTILE, "update", "", before, after, warnings=(HOSTILE,)))
    timeline.add(Write(0, "__proto__", "create", "", None, event))
    timeline.add(Note(0, HOSTILE, "fault", HOSTILE))

    page = show(timeline, title=HOSTILE, facts=[HOSTILE], failure=HOSTILE)

    for place in ("#title", "#facts", "#failure", ".actor .name", ".phase:not(.blank)", "#detail .message"):
        assert texts(page, place)[0] == HOSTILE
    page.keyboard.press("ArrowLeft")
    assert texts(page, "#detail h2") == [f"{HOSTILE} __proto__"]
    page.locator(".object button").click()
    page.keyboard.press("Home")
    assert texts(page, "#detail .message") == [f"Warning: {HOSTILE}"]
    assert f"spec[{HOSTILE}]" in texts(page, "#detail h3")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_an_empty_timeline_says_so(show):
    page = show(Timeline(0))

    for key in ("f", "End", "ArrowLeft"):
        page.keyboard.press(key)

    assert texts(page, "#detail") == ["Nothing to show."]


def test_a_long_run_shows_its_end_and_says_what_is_missing(show):
    page = show(timeline_of(*(thing("a", spec={"size": size}) for size in range(5004)), capacity=5001))

    assert texts(page, "#count") == [
        "5000 of 5001 steps; these are the last; filter to see earlier ones; 2 earlier steps were not kept"
    ]
    assert chosen(page) == "spec.size 5002 -> 5003"
