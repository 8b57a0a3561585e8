"""The short story stands alone."""

from kvtest.api.core import Secret
from kvtest.explore import story
from tests.copier import CarefulCopier, original
from tests.explore.test_exploration import explore


def test_it_has_the_invariants_message_and_the_writes_to_what_that_names():
    def scenario(cluster):
        @cluster.invariant(after="ConfigMap")
        def the_key_outlives_the_originals(world):
            assert not world.find("ConfigMap", "default", "last"), "default/key.v1 held hunter2-hunter2.\x1b[2J"

        cluster.start(CarefulCopier)
        cluster.delete(cluster.create(Secret(metadata={"name": "key.v1"}, data={"key": "aHVudGVyMi1odW50ZXIy"})))
        for name in ("key", "a", "b", "c", "d", "last"):
            cluster.create(original(name))

    _, final = explore(scenario)
    message, *rest = story.tell(final.backend, final.failure).splitlines()
    writes = [line.split(maxsplit=2)[2].split() for line in rest if line.startswith("0:00")]

    assert message == r"default/key.v1 held ***.\x1b[2J"
    assert writes[:2] == [["Secret", "key.v1", "created"], ["Secret", "key.v1", "deleted"]]
    assert [name for _, name, _ in writes[2:]] == ["b", "c", "d", "last"]
