import asyncio

import pytest

from tests.clients.samples import config_map

pytestmark = pytest.mark.asyncio


async def test_the_tests_own_tasks_run_during_a_wait(cluster):
    async def create_later():
        await asyncio.to_thread(int)
        cluster.create(config_map("late"))

    task = asyncio.create_task(create_later())

    assert (await cluster.async_wait_for("ConfigMap", "late")).name == "late"
    await task


async def test_they_also_run_where_time_is_real(cluster):
    cluster.kubeconfig.stat()
    answers = []
    asyncio.get_running_loop().call_later(0.02, answers.append, 42)

    assert await cluster.async_wait_until(lambda: answers) == [42]


@pytest.mark.kvtest_needs("virtual-clock")
async def test_virtual_time_passes_for_two_waits_at_once(cluster):
    began = cluster.clock.now()

    def after(seconds):
        return cluster.async_wait_until(lambda: (cluster.clock.now() - began).seconds >= seconds)

    assert await asyncio.gather(after(1), after(2)) == [True, True]


@pytest.mark.parametrize("has_company", [False, True])
async def test_it_times_out_as_its_twin_does(cluster, has_company):
    wait = cluster.async_wait_for("ConfigMap", "never", timeout=0.05)

    with pytest.raises(AssertionError, match=r"Waited 0.05 .*seconds for ConfigMap .*never to exist"):
        await (asyncio.create_task(wait) if has_company else wait)
