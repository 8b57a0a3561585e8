"""kopf in real time, on a thread of the test's process."""
