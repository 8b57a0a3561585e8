"""Somebody else's operator, as it is: a plain reconcile function, a kopf operator or a command."""

LOOKOUT = "lookout-for-"
"""Starts the name of a process that watches everything on a function's behalf, which the function itself need not."""
