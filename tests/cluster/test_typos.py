import asyncio
import inspect

import pytest

import kvtest


@pytest.mark.parametrize(
    ("mistake", "meant"),
    [
        (lambda cluster, make: make.pod(lables={}), "labels"),
        (lambda cluster, make: cluster.list("Deplyment"), "Deployment"),
        (lambda cluster, make: cluster.list("Pod", label="a=b"), "labels"),
        (lambda cluster, make: cluster.wait_for("Pod", "a", phse="Running"), "phase"),
        (lambda cluster, make: cluster.clock.advance(minute=1), "minutes"),
        (lambda cluster, make: cluster.faults.fial, "fail"),
        (lambda cluster, make: cluster.faults.fail("create", "Pod", time=2), "times"),
        (lambda cluster, make: cluster.start("kubernetes", servce_account="a"), "service_account"),
        (lambda cluster, make: cluster.start("kubernetes").drian, "drain"),
        (lambda cluster, make: cluster.wait_for(cluster.create(make.pod()), {"stauts": 1}, timeout=0), "status"),
        (lambda cluster, make: kvtest.FakeClustr, "FakeCluster"),
        (lambda cluster, make: kvtest.FakeCluster(sed=1), "seed"),
        (lambda cluster, make: kvtest.Make(sed=1), "seed"),
        (lambda cluster, make: asyncio.run(cluster.async_wait_for("Pod", "a", phse="Running")), "phase"),
        (lambda cluster, make: cluster.update(cluster.create(make.pod()), subresource="stauts"), "status"),
        (lambda cluster, make: cluster.patch(cluster.create(make.pod()), {}, subresource="stauts"), "status"),
    ],
)
def test_a_mistyped_name_is_answered_with_the_nearest(cluster, make, mistake, meant):
    with pytest.raises(Exception, match=f"Did you mean '{meant}'"):
        mistake(cluster, make)


def test_an_async_method_is_still_known_for_one():
    assert inspect.iscoroutinefunction(kvtest.Cluster.async_wait_for)


def test_a_missing_subresource_is_told_from_a_missing_object(cluster, make):
    with pytest.raises(kvtest.ApiError, match=r"ConfigMap has no subresource 'status'. It has: none.$") as refusal:
        cluster.update(cluster.create(make.config_map()), subresource="status")
    assert refusal.value.code == 404

    with pytest.raises(kvtest.ApiError, match=r'^pods "a" not found$'):
        cluster.patch(make.pod(name="a"), {}, subresource="status")


def test_a_type_error_from_deeper_down_is_left_as_it_is(cluster):
    with pytest.raises(TypeError, match=r"unexpected keyword argument 'timeout'$"):
        cluster.wait_until(lambda: (lambda: None)(timeout=1), timeout=1)


def test_a_failure_names_the_fields_that_the_server_dropped(make):
    def fail():
        with kvtest.FakeCluster() as cluster:
            assert cluster.create(make.pod(name="web", spec={"nodeNmae": "a"})).spec.node_name

    with pytest.raises(AssertionError) as failure:
        fail()

    assert failure.value.__notes__[0].endswith(
        """test wrote Pod default/web with the unknown field "spec.nodeNmae". Did you mean 'nodeName'?"""
    )
