"""What a node does: the kubelet, its containers and its heartbeat."""
