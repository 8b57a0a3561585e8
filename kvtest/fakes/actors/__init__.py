"""Simulated parts of a cluster. They are controllers too, so they also run against a real API server."""
