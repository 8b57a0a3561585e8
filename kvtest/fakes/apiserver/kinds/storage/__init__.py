"""PersistentVolumeClaim, PersistentVolume and StorageClass."""
