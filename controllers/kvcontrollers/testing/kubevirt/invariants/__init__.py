"""What must hold of KubeVirt's objects, whatever faults strike."""
