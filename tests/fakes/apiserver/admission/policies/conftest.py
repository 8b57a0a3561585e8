"""A real server admits by its caches, so a test waits until what it has set up is in force."""

import pytest

from kvtest.api.errors import ApiError


@pytest.fixture
def verdict():
    """What a dry run of a create gets: the refusal's message, or else the list of warnings."""

    def ask(resource, name="a", metadata=(), **sections):
        try:
            return list(resource.send("create", body=resource.new(name, metadata, **sections), dryRun="All").warnings)
        except ApiError as error:
            return error.message

    return ask


@pytest.fixture
def pod_with():
    """A pod spec with one container, which has these fields."""
    return lambda **fields: {"containers": [{"name": "main", "image": "app:1", **fields}]}
