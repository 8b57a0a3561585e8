"""A Kubernetes API server in memory: requests in, responses out, with no sockets, threads or wall clock."""
