"""The explorer: reruns a test under crashes, stale caches and lost replies, and shrinks what fails.

A run passes many *points* at which things could go otherwise. A *schedule* names the few at which they do, and is all
that is needed to repeat the run. `disturbing` finds the points and carries schedules out, `search` picks schedules,
`attempt` and `oracles` judge one run, and `exploration` puts them together.
"""
