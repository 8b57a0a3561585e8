"""The scheduler of a fake cluster: its processes, their feeds, what is held back, the clock and its pace."""
