"""Operators that hang after a fault, and sound ones that are merely slow."""

import contextlib
import time

import pytest
from kubernetes.client import ApiException, CustomObjectsApi

from kvtest.api.core import Secret
from kvtest.runtime import Controller, Expectations
from tests.explore.oracles.widgets import CRD, WIDGETS, install, report, set_status, widget


def retrying_after(seconds, *, polls=False):
    def reconcile(custom, obj):
        try:
            set_status(custom, obj, phase="Ready")
        except ApiException:
            return seconds
        return seconds if polls else None

    return reconcile


class ForgetsToLower(Controller):
    def __init__(self, context):
        super().__init__(context)
        self.expectations = Expectations(self.client, self.clock, self.queue)
        self.widgets, self.secrets = self.watch("Widget"), self.watch(Secret)
        self.widgets.on_change(self.enqueue)
        self.secrets.subscribe(on_add=lambda secret: self.expectations.saw_create(secret.key))
        self.secrets.on_change(self.enqueue)

    def sync(self, key):
        if (widget := self.widgets.get(key)) is None or self.expectations.hold_back(key):
            return
        if not self.secrets.get(key):
            self.create(key, Secret(metadata={"name": widget.name, "namespace": widget.namespace}))
        elif "status" not in widget.raw:
            self.client.patch(widget, {"status": {"phase": "Ready"}}, subresource="status")

    def create(self, key, secret):
        self.expectations.expect_create(key)
        self.client.create(secret)


class Lowers(ForgetsToLower):
    def create(self, key, secret):
        self.expectations.create(key, secret)
        self.expectations.hold_back(key)  # for a sync when it lapses


def test_a_hang_after_one_refusal_is_reported_with_its_timer():
    assert report(retrying_after(300), install).splitlines()[:5] == [
        "Stalled: operator does nothing until a timer fires",
        "It wrote Widget default/a only at 5:00.000. "
        "That is 300 s after the test's last write; undisturbed, it takes 0 s.",
        "What ended the wait was operator's timer for default/a, set at 0:00.000 for 300 s. "
        "The undisturbed run shows no poll that slow.",
        "If that is as it should be, mark the test",
        '@pytest.mark.kvtest_allow("stalls", "operator")',
    ]


def test_a_hang_counts_even_if_the_test_does_not_wait_for_it():
    def create(cluster):
        cluster.create({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}})

    assert "until the expectation lapsed" in report(ForgetsToLower, create)


def test_an_expectation_may_lapse_if_its_object_came_and_went_within_a_gap():
    def delete_the_first_secret(cluster):
        with cluster.faults.lag("operator", Secret):
            cluster.create(widget())
            cluster.delete(cluster.wait_for(Secret, "a"))
        cluster.wait_for("Widget", "a", phase="Ready")

    assert report(Lowers, delete_the_first_secret, 30) == ""


def test_a_stall_can_be_allowed_for_one_controller():
    assert report(retrying_after(300), install, 8, terms={"allowed": [("stalls", "operator")]}) == ""
    assert report(retrying_after(300), install, 8, terms={"allowed": [("stalls", "other")]})


@pytest.mark.parametrize("operator", [retrying_after(60), retrying_after(600, polls=True)])
def test_a_short_retry_or_a_round_of_a_slow_poll_is_no_stall(operator):
    assert report(operator, install, 10) == ""


@pytest.mark.kvtest_needs("deterministic-loop")
@pytest.mark.kvtest_explore(8)
def test_a_main_may_sleep_between_rounds(cluster):
    def main():
        while True:
            with contextlib.suppress(ApiException):
                for obj in CustomObjectsApi().list_namespaced_custom_object(*WIDGETS)["items"]:
                    set_status(CustomObjectsApi(), obj, phase="Ready")
            time.sleep(240)

    cluster.apply(CRD)
    cluster.spawn(main)
    install(cluster)
