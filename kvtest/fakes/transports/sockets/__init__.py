"""HTTPS on loopback, with a thread for each connection. It knows nothing of Kubernetes."""
