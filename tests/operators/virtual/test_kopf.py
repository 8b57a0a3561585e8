"""kopf on the cluster's clock."""

import asyncio
import gc
import logging
import threading
import time
from datetime import UTC, datetime

import kopf
import pytest
from kubernetes import client, config

import kvtest

virtual = pytest.mark.kvtest_needs("virtual-clock")


def deliver(registry):
    @kopf.on.create("widgets", registry=registry)
    def create(name, namespace, patch, **_):
        config.load_kube_config()
        try:
            client.CoreV1Api().create_namespaced_config_map(namespace, {"metadata": {"name": name}})
        except client.ApiException as refusal:
            if refusal.status != 409:
                raise
        patch.status["phase"] = "Done"


def test_a_handler_runs_on_any_back_end(cluster, registry, widget):
    deliver(registry)
    cluster.start(registry, virtual_time=True)

    cluster.wait_for(widget(), phase="Done")

    assert cluster.get("ConfigMap", "a")


@virtual
def test_an_hour_of_retries_and_timers(cluster, registry, widget):
    seen = []

    @kopf.on.create("widgets", registry=registry)
    def create(retry, patch, **_):
        if retry < 2:
            raise kopf.TemporaryError("not yet", delay=300)
        time.sleep(45)
        seen.append(datetime.now(UTC))
        patch.status["phase"] = "Done"

    @kopf.timer("widgets", interval=600, registry=registry)
    async def tick(status, patch, **_):
        await asyncio.sleep(1)
        patch.status["ticks"] = status.get("ticks", 0) + 1

    cluster.start(registry, virtual_time=True)
    made = widget()

    cluster.wait_for(made, phase="Done")
    assert cluster.clock.elapsed == pytest.approx(645, abs=0.1)
    assert seen == [cluster.clock.now()]
    cluster.wait_for(made, {"status": {"ticks": 7}})
    assert cluster.clock.elapsed == pytest.approx(3607, abs=0.1)


@virtual
def test_settle_covers_its_start_and_its_handlers(cluster, registry, widget):
    sizes = []
    kopf.on.update("widgets", registry=registry)(lambda spec, **_: sizes.append(spec["size"]))
    cluster.start(registry, virtual_time=True)
    made = widget(size=1)
    cluster.settle()

    cluster.patch(made, {"spec": {"size": 2}})
    cluster.settle()

    assert (sizes, cluster.clock.elapsed) == ([2], 0)


@virtual
def test_a_synchronous_daemon_lives_as_long_as_its_object(cluster, registry, widget):
    beats = []

    @kopf.daemon("widgets", registry=registry)
    def beat(stopped, **_):
        while not stopped:
            beats.append(cluster.clock.elapsed)
            stopped.wait(100)

    cluster.start(registry, virtual_time=True)
    made = widget()
    cluster.clock.advance(250)
    cluster.delete(made)
    cluster.wait_for(made, "gone")
    cluster.clock.advance(250)

    assert beats == [0, 100, 200]


@virtual
def test_an_exception_that_kopf_catches_is_not_hidden(cluster, registry, widget, caplog):
    @kopf.on.create("widgets", registry=registry)
    def create(spec, logger, **_):
        logger.warning("about to look")
        return spec["colour"]

    operator = cluster.start(registry, virtual_time=True)

    with caplog.at_level(logging.WARNING), pytest.raises(kvtest.WaitTimeout, match=r"create' failed.*KeyError"):
        cluster.wait_for(widget(), phase="Done", timeout=100)
    assert "KeyError" in cluster.timeline
    assert "about to look" in caplog.text
    assert 'return spec["colour"]' in operator.output


@virtual
def test_startup_and_cleanup_run_but_no_login(cluster, registry):
    calls = []
    for activity in ("startup", "login", "cleanup"):
        getattr(kopf.on, activity)(registry=registry)(lambda activity=activity, **_: calls.append("ran"))
    operator = cluster.start(registry, virtual_time=True)
    cluster.settle()
    assert calls == ["ran"]

    operator.stop()

    assert calls == ["ran", "ran"]


@virtual
def test_a_crash_runs_no_clean_up_and_leaks_nothing(cluster, registry, widget):
    cleaned, threads = [], threading.active_count()

    @kopf.on.cleanup(registry=registry)
    async def clean_up(**_):
        cleaned.append(True)

    @kopf.on.create("widgets", registry=registry)
    def create(namespace, patch, **_):
        api = client.CoreV1Api()
        try:
            api.create_namespaced_config_map(namespace, {"metadata": {"generateName": "work-"}})
        finally:
            api.create_namespaced_secret(namespace, {"metadata": {"generateName": "after-"}})
        patch.status["phase"] = "Done"

    cluster.faults.crash("create", "ConfigMap", by="kopf")
    operator = cluster.start(registry, virtual_time=True)
    cluster.wait_for(widget(), phase="Done")

    assert len([each for each in cluster.list("ConfigMap") if each.name.startswith("work-")]) == 2
    assert len(cluster.list("Secret")) == 1
    assert not cleaned
    operator.stop()
    gc.collect()
    assert threading.active_count() <= threads


@virtual
@pytest.mark.parametrize("fault", ["lag", "watch_gap"])
def test_its_watch_can_be_held(cluster, registry, widget, fault):
    deliver(registry)
    cluster.start(registry, virtual_time=True)
    cluster.settle()

    with getattr(cluster.faults, fault)("kopf", "Widget"):
        made = widget()
        cluster.clock.advance(200)
        assert not cluster.get(made).raw.get("status")

    cluster.wait_for(made, phase="Done", timeout=1)


@virtual
@pytest.mark.parametrize(
    ("verb", "kind", "seconds"), [("watch", "Widget", 0), ("list", "Widget", 1), ("create", "ConfigMap", 60)]
)
def test_its_calls_can_be_refused(cluster, registry, widget, verb, kind, seconds):
    deliver(registry)
    cluster.faults.fail(verb, kind, by="kopf")
    cluster.start(registry, virtual_time=True)

    cluster.wait_for(widget(), phase="Done")

    assert cluster.clock.elapsed == pytest.approx(seconds, abs=0.1)


@virtual
def test_it_can_be_paused_and_stalled(cluster, registry, widget):
    deliver(registry)
    cluster.start(registry, virtual_time=True)
    cluster.settle()
    with cluster.pause("kopf"):
        made = widget()
        cluster.clock.advance(500)
        assert not cluster.get(made).raw.get("status")
    cluster.faults.stall("kopf", 30)

    cluster.wait_for(made, phase="Done")

    assert 530 <= cluster.clock.elapsed < 531


@virtual
def test_a_file_is_imported_afresh_by_each_life(cluster, widget, tmp_path):
    (tmp_path / "widget_handlers.py").write_text(
        "import kopf, os\nCALLS = []\n"
        "@kopf.on.resume('widgets')\n@kopf.on.create('widgets')\n"
        "def count(**_):\n    CALLS.append(1)\n    print(os.environ['WORD'], len(CALLS))\n"
    )
    (tmp_path / "op.py").write_text("import widget_handlers\n")
    operator = cluster.start(tmp_path / "op.py", virtual_time=True, env={"WORD": "call"})
    widget()
    cluster.settle()

    cluster.faults.restart("op")
    cluster.settle()

    assert operator.output == "call 1\ncall 1\n"


@virtual
def test_its_events_are_accepted_on_a_whole_second(cluster, registry, widget):
    kopf.on.create("widgets", registry=registry)(lambda body, **_: kopf.info(body, reason="Seen", message="hello"))
    cluster.start(registry, virtual_time=True)

    widget()
    cluster.settle()

    assert [event.raw["message"] for event in cluster.list("Event")] == ["hello"]


@virtual
def test_it_goes_on_in_real_time(cluster, registry, widget):
    deliver(registry)
    cluster.start(registry, virtual_time=True)
    cluster.settle()

    assert cluster.kubeconfig.exists()

    cluster.wait_for(widget(), phase="Done", timeout=20)


@virtual
@pytest.mark.asyncio
@pytest.mark.kvtest_freeze_time
async def test_the_test_may_be_async_and_frozen(cluster, registry, widget):
    @kopf.on.create("widgets", registry=registry)
    async def create(retry, patch, **_):
        if not retry:
            raise kopf.TemporaryError("later", delay=600)
        patch.status["phase"] = "Done"

    cluster.start(registry, virtual_time=True)

    await cluster.async_wait_for(widget(), phase="Done")

    assert cluster.clock.elapsed == pytest.approx(600, abs=0.1)
