import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kvtest import UsageError
from kvtest.api.core import ConfigMap
from kvtest.runtime import Actor, Controller, run


class Stamper(Controller):
    def __init__(self, context):
        super().__init__(context)
        self.letters = self.watch(ConfigMap, labels="app=letter")
        self.letters.on_change(self.enqueue)

    def sync(self, key):
        if letter := self.letters.get(key):
            self.client.patch(letter, {"data": {"stamp": self.client.caller.name}})


def test_a_controller_runs_until_it_is_told_to_stop(cluster, make):
    cluster.need("own-controllers")
    stop = threading.Event()

    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, Stamper, kubeconfig=str(cluster.kubeconfig), stop=stop)
        try:
            cluster.wait_for(cluster.create(make.config_map(labels={"app": "letter"})), {"data": {"stamp": "stamper"}})
        finally:
            stop.set()

    assert running.result() is None
    assert "stamper" not in [thread.name for thread in threading.enumerate()]


def test_sigterm_ends_it_and_the_earlier_handler_is_put_back(cluster):
    def build(context):
        signal.raise_signal(signal.SIGTERM)
        return Stamper(context)

    before = signal.getsignal(signal.SIGTERM)

    run(Actor("stamper", build), kubeconfig=cluster.kubeconfig)

    assert signal.getsignal(signal.SIGTERM) is before


@pytest.mark.parametrize(
    ("controllers", "advice"),
    [((), "say what to run"), (([Stamper],), "each as an argument"), ((Stamper,), "there is no kubeconfig")],
)
def test_a_wrong_call_is_refused(tmp_path, controllers, advice):
    with pytest.raises(UsageError, match=advice):
        run(*controllers, kubeconfig=tmp_path / "missing")


def test_off_the_main_thread_it_needs_an_event(tmp_path):
    with ThreadPoolExecutor() as pool, pytest.raises(UsageError, match="pass stop="):
        pool.submit(run, Stamper, kubeconfig=tmp_path / "missing").result()
