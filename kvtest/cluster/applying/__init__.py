"""Manifests, applied as kubectl applies them."""
