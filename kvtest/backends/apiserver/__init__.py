"""Real etcd and kube-apiserver on loopback, with our controllers and simulated nodes."""
