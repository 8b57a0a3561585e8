import pytest


@pytest.fixture
def set_image(cluster):
    def set_image(workload, image):
        change = {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": image}
        return cluster.patch(workload, [change])

    return set_image


@pytest.fixture
def reaches(cluster, kubernetes):
    """Waits until a workload's status is about its present spec and has these values, and returns the workload."""

    def reaches(workload, **status):
        def has_them(seen):
            current = seen.kind == "Job" or seen.status.observed_generation == seen.metadata.generation
            return current and all(getattr(seen.status, field) == value for field, value in status.items())

        return cluster.wait_for(workload, has_them)

    return reaches


@pytest.fixture
def images(cluster):
    """Those of the pods that are not being deleted, by pod name."""
    return lambda: {pod.name: pod.spec.containers[0].image for pod in cluster.list("Pod") if not pod.deleting}
