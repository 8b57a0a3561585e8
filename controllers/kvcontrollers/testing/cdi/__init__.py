"""The simulated Containerized Data Importer, which gives the guests of both bundles their disks."""
