"""Checks that need no help from the test. They are made once it has ended and faults have stopped.

- `rest` and `leaks` ask whether the cluster calms down, with no work and no object left over.
- `stalls`, `destruction` and `end_state` compare a run's `record` with the undisturbed run's. `fields` and `timers`
  tell them what to look at, and `allowances` what the test has turned off.
"""
