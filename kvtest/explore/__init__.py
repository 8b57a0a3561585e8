"""The explorer: reruns a test under crashes, stale caches and lost replies, and shrinks what fails.

A run passes many *points* at which things could go otherwise. A *schedule* names the few at which they do, and is all
that is needed to repeat the run. A *plan* decides at each point, and so gives rise to a schedule.

- `disturbing` finds the points and asks the plan; `effects` does what it says.
- `search` makes plans, steered by `heuristics` and `fingerprints`; `shrink` makes smaller ones.
- `draws` does both for a test that draws its own actions.
- `attempt` and `oracles` judge one run, with what `harmless` runs have taught.
- `story` tells a run, and `exploration` puts all this together.
"""
