"""The fake beside a real server, under the same random requests.

KVTEST_FIDELITY_REQUESTS sets how many there are, and KVTEST_FIDELITY_SEED which.
"""

import os
import random
import time

import pytest

from kvtest.api.wire import Caller, Request
from kvtest.fakes.apiserver import ApiServer
from kvtest.runtime.http import HttpTransport
from tests.fidelity.edits import DEFINITION
from tests.fidelity.guards import install_policies
from tests.fidelity.machine import compare
from tests.fidelity.sides import Side

REQUESTS = int(os.environ.get("KVTEST_FIDELITY_REQUESTS", "1000"))
SEED = int(os.environ.get("KVTEST_FIDELITY_SEED", "0"))
DEFINE = Request(Caller("setup"), "create", DEFINITION["apiVersion"], "customresourcedefinitions", body=DEFINITION)


def fake_side(namespace, k8s="1.34", seed=0, meddle=lambda request, response: response):
    server = ApiServer(k8s, now=time.time, random=random.Random(seed))
    server.handle(DEFINE)
    if has_policies := k8s != "1.29":
        install_policies(server.handle)

    def watch(request):
        events = []
        server.watch(request, events.append)()
        return events

    return Side(lambda request: meddle(request, server.handle(request)), watch, namespace, has_policies=has_policies)


def test_fake_answers_as_a_real_server_does(real_binaries, cluster):
    cluster.create(DEFINITION)
    transport = HttpTransport(cluster.kubeconfig)
    if cluster.k8s != "1.29":
        install_policies(transport.send)

    def sides(namespace):
        return fake_side(namespace, cluster.k8s), Side(transport.send, transport.watch, namespace, rewrites=True)

    try:
        tally = compare(sides, REQUESTS, SEED)
    finally:
        transport.close()

    print(dict(tally))
    assert all(tally[code] for code in (200, 201, 400, 404, 409, 422))


def test_answers_do_not_depend_on_the_fakes_own_random_choices():
    tally = compare(lambda namespace: (fake_side(namespace, seed=1), fake_side(namespace, seed=2)), 200)

    assert all(tally[code] for code in (200, 201, 404, 409, 422))


def test_a_difference_is_noticed():
    def miscount(request, response):
        return response._replace(code=200) if request.verb == "create" else response

    with pytest.raises(AssertionError):
        compare(lambda namespace: (fake_side(namespace), fake_side(namespace, meddle=miscount)), 1, shrink=False)
