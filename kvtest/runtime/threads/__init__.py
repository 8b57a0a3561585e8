"""Runs controllers against a real API server, on threads. The fake's loop needs none of this."""
