"""A test's waits: what they wait for, how they run, and what they say when it never comes."""

from kvtest.api.errors import WaitTimeout

__all__ = ["WaitTimeout"]  # released under this name too
