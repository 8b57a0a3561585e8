import asyncio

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
def test_a_mistyped_name_is_answered_with_the_nearest(make, mistake, meant):
    with pytest.raises(Exception, match=f"Did you mean '{meant}'"), kvtest.FakeCluster() as cluster:
        mistake(cluster, make)


def test_the_report_of_a_test_names_the_keyword_that_was_meant(pytester):
    pytester.makepyfile("""
        def test_verb(cluster):
            cluster.start("kubernetes").drain("node01", wiat=False)

        def test_without_a_cluster(make):
            type(make)(sed=1)
    """)

    result = pytester.runpytest_inprocess("-p", "no:asyncio")

    result.stdout.fnmatch_lines(["E *TypeError: *'wiat'. Did you mean 'wait'?", "E *'sed'. Did you mean 'seed'?"])


def test_a_missing_subresource_is_told_from_a_missing_object(cluster, make):
    with pytest.raises(kvtest.ApiError, match=r"ConfigMap has no subresource 'status'. It has: none.$") as refusal:
        cluster.update(cluster.create(make.config_map()), subresource="status")
    assert refusal.value.code == 404

    with pytest.raises(kvtest.ApiError, match=r'^pods "a" not found$'):
        cluster.patch(make.pod(name="a"), {}, subresource="status")


def test_a_type_error_from_deeper_down_is_left_as_it_is():
    with pytest.raises(TypeError, match=r"unexpected keyword argument 'timeout'$"), kvtest.FakeCluster() as cluster:
        cluster.wait_until(lambda: (lambda: None)(timeout=1), timeout=1)


@pytest.mark.filterwarnings("ignore::kvtest.KvtestWarning")
def test_a_failure_names_the_fields_that_the_server_dropped(make):
    def fail():
        with kvtest.FakeCluster() as cluster:
            assert cluster.create(make.pod(name="web", spec={"nodeNmae": "a"})).spec.node_name

    with pytest.raises(AssertionError) as failure:
        fail()

    assert failure.value.__notes__[0].endswith(
        """test wrote Pod default/web with the unknown field "spec.nodeNmae". Did you mean 'nodeName'?"""
    )
