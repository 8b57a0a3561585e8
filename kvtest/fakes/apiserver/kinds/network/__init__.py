"""Ingress, NetworkPolicy and endpoints."""
