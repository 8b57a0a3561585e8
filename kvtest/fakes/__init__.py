"""Stand-ins for the parts of a cluster: the API server, its neighbours, and time."""
