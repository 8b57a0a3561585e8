"""The simulated controllers of Deployments, ReplicaSets, StatefulSets, DaemonSets and Jobs."""
