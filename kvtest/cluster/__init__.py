"""What a test holds: the cluster and its parts, the same on every back end."""
