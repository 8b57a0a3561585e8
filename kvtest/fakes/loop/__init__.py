"""The scheduler of a fake cluster.

`scheduler` decides what happens next among the processes that `process` describes; `controllers` is one sort of them.
`chooser` and `delays` let things go otherwise than usual, and `clock` and `pacing` say how time passes.
"""
