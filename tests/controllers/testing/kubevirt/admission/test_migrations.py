import pytest

from kvtest import ApiError
from kvtest.api.kubevirt import MIGRATION_FINALIZER, Label

pytestmark = pytest.mark.kvtest_needs("own-controllers")


@pytest.fixture(autouse=True)
def admission(cluster):
    cluster.start("kubevirt", without=["vmi-controller", "migration-controller"])


@pytest.fixture
def migration(cluster, make):
    return cluster.create(make.migration(cluster.create(make.vmi(name="guest"))))


def refusal(call, *args):
    with pytest.raises(ApiError) as refused:
        call(*args)
    return refused.value.code, refused.value.message


def denied(code, operation, why):
    return code, f'admission webhook "migration-{operation}-validator.kubevirt.io" denied the request: {why}'


def test_a_new_migration_is_labelled_and_held_by_a_finalizer(migration):
    assert migration.labels == {Label.VMI_NAME: "guest"}
    assert migration.metadata.finalizers == [MIGRATION_FINALIZER]


def test_a_long_vmi_name_is_shortened_to_fit_the_label(cluster, make):
    migration = cluster.create(make.migration(cluster.create(make.vmi(name="a" * 100))))

    assert len(migration.labels[Label.VMI_NAME]) == 63


@pytest.mark.parametrize("name", ["", None])
def test_it_must_name_a_vmi(cluster, make, name):
    nameless = make.migration("guest", spec={"vmiName": name})

    assert refusal(cluster.create, nameless) == denied(422, "create", "vmiName is missing")


def test_the_vmi_must_exist(cluster, make):
    why = f'the VMI "{cluster.namespace}/nope" does not exist'

    assert refusal(cluster.create, make.migration("nope")) == denied(400, "create", why)


@pytest.mark.parametrize(
    ("status", "why"),
    [
        ({"phase": "Succeeded"}, "Cannot migrate VMI in finalized state."),
        (
            {"conditions": [{"type": "LiveMigratable", "status": "False", "reason": "Tied", "message": "to its disk"}]},
            "Cannot migrate VMI, Reason: Tied, Message: to its disk",
        ),
    ],
)
def test_the_vmi_must_be_able_to_move(cluster, make, status, why):
    [vmi] = cluster.seed(make.vmi(status=status))

    assert refusal(cluster.create, make.migration(vmi)) == denied(400, "create", why)


def test_a_user_cannot_set_a_priority(cluster, make):
    urgent = make.migration(cluster.create(make.vmi()), spec={"priority": "system-critical"})

    why = "Migration priority queue, only virt-controller is allowed to set priority field"
    assert refusal(cluster.create, urgent) == denied(422, "create", why)


def test_another_is_refused_until_the_first_has_ended(cluster, make, migration):
    why = (
        f"in-flight migration detected. Active migration job ({migration.uid}) is currently already in progress for "
        "VMI guest."
    )
    assert refusal(cluster.create, make.migration("guest")) == denied(400, "create", why)

    cluster.patch(migration, {"status": {"phase": "Failed"}}, subresource="status")

    assert cluster.create(make.migration("guest")).spec.vmi_name == "guest"


def test_empty_fields_are_no_change_of_the_spec(cluster, migration):
    change = {"metadata": {"labels": {"team": "db"}}, "spec": {"addedNodeSelector": {}}}

    assert cluster.patch(migration, change).labels["team"] == "db"


def test_the_spec_cannot_change(cluster, migration):
    answer = refusal(cluster.patch, migration, {"spec": {"vmiName": "other"}})

    assert answer == denied(422, "update", "update of Migration object's spec is restricted")


@pytest.mark.parametrize("value", ["other", None])
def test_the_label_cannot_change_until_it_has_ended(cluster, migration, value):
    relabel = {"metadata": {"labels": {Label.VMI_NAME: value}}}
    why = "selector label can't be modified on an in-flight migration"
    assert refusal(cluster.patch, migration, relabel) == denied(422, "update", why)

    cluster.patch(migration, {"status": {"phase": "Failed"}}, subresource="status")

    assert cluster.patch(migration, relabel).labels.get(Label.VMI_NAME) == value
