"""What the control plane does for Services."""
