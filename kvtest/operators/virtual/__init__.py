"""Programs that run in the test's own process, one thread at a time: kopf, a spawned main, an async function.

A `life` is one run of such a program. On the fake, `process` makes a process of the loop of it, on the cluster's clock.
On a real back end, `real_time` runs it by itself.
"""
