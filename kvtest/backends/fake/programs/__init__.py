"""Commands, and kopf on a thread, as processes of the loop."""
