"""Built-in kinds: data extracted from each version's kube-apiserver, and decoding as its Go structs do it."""
