"""What etcd and the watch cache do: objects, their recent past, and the delivery of changes."""
