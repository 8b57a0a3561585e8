"""virt-api's webhooks for VMIs and migrations, under their real names and with their real messages."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass

from kvcontrollers.configuration import ClusterConfiguration
from kvcontrollers.launchers import label_id
from kvcontrollers.testing.kubevirt.admission.decoding import same_spec
from kvcontrollers.testing.kubevirt.admission.spelling import VMI_LEVELS, refuse, unknown_fields
from kvcontrollers.testing.kubevirt.admission.vmi_checks import shape_problems, spec_problems
from kvcontrollers.testing.kubevirt.crds import VMI_SCHEMA
from kvtest.api.admission import Operation, Review, Webhook
from kvtest.api.errors import ApiError, Invalid
from kvtest.api.kubevirt import MIGRATION_FINALIZER, VMI_FINALIZER, KubeVirt, Label, Migration, Vmi, VmiPhase
from kvtest.api.objects import Object
from kvtest.runtime import Client

NAMESPACE = "kubevirt"
_RESERVED_LABELS = (
    Label.CREATED_BY,
    Label.MIGRATION_TARGET_NODE,
    Label.MIGRATION_UID,
    Label.NODE_NAME,
    Label.SCHEDULABLE,
    "kubevirt.io/install-strategy",
)


@dataclass(frozen=True)
class Admission:
    client: Client
    now: Callable[[], float]
    components: Collection[str]
    """The usernames of KubeVirt's own parts, which alone may write a VMI's status."""
    defaults: bool = True
    refusals: bool = True

    def webhooks(self) -> list[Webhook]:
        vmis = "virtualmachineinstances"
        webhooks = [_webhook(f"{vmis}-mutator", Vmi, self._mutate_vmi, "CREATE", "UPDATE", mutating=True)]
        if self.defaults:
            webhooks.append(_webhook("migrations-mutator", Migration, self._default_migration, "CREATE", mutating=True))
        if self.refusals:
            webhooks += [
                _webhook(f"{vmis}-create-validator", Vmi, self._check_new_vmi, "CREATE"),
                _webhook(f"{vmis}-update-validator", Vmi, self._check_vmi_update, "UPDATE"),
                _webhook("migration-create-validator", Migration, self._check_new_migration, "CREATE"),
                _webhook("migration-update-validator", Migration, self._check_migration_update, "UPDATE"),
                _webhook("kubevirt-create-validator", KubeVirt, self._warn_of_second_installation, "CREATE"),
            ]
        return webhooks

    def _is_component(self, review: Review) -> bool:
        return review.username in self.components or review.username.startswith(f"system:serviceaccount:{NAMESPACE}:")

    def _mutate_vmi(self, review: Review) -> None:
        if review.operation == "UPDATE":
            if self.refusals and not self._is_component(review):
                Vmi(review.object).status = Vmi(review.old).status
            return
        if not self._is_component(review):  # the author of a VM's template has been told already
            review.warnings.extend(unknown_fields(review, VMI_LEVELS))
        problems = list(shape_problems(review.object, VMI_SCHEMA))
        if self.refusals:
            refuse(problems, review, VMI_LEVELS)
        if self.defaults and not problems:
            self._default_vmi(Vmi(review.object))

    def _default_vmi(self, vmi: Vmi) -> None:
        ClusterConfiguration.of(self.client.list(KubeVirt)).apply_defaults(vmi.spec)
        _add_finalizer(vmi, VMI_FINALIZER)
        vmi.status.phase_transition_timestamps = []
        vmi.status.enter(VmiPhase.PENDING, self.now())

    def _check_new_vmi(self, review: Review) -> None:
        vmi = Vmi(review.object)
        problems = list(spec_problems(vmi.spec))
        if _reserved_labels(vmi) and not self._is_component(review):
            problems.append("creation of the following reserved kubevirt.io/ labels on a VMI object is prohibited")
        refuse(problems, review, VMI_LEVELS)

    def _check_vmi_update(self, review: Review) -> None:
        if self._is_component(review):
            return
        old, new = Vmi(review.old), Vmi(review.object)
        if not same_spec(new.raw, old.raw):
            raise Invalid("update of VMI object is restricted")
        if _reserved_labels(new) != _reserved_labels(old):
            raise Invalid("modification of the following reserved kubevirt.io/ labels on a VMI object is prohibited")

    def _warn_of_second_installation(self, review: Review) -> None:
        """Nothing deploys a second one, and the workload updater stands still while there are two."""
        for other in self.client.list(KubeVirt):
            if (other.namespace, other.name) != (review.namespace, review.name):
                review.warnings.append(f"KubeVirt is installed already; to configure it, apply to {other.key} instead")

    def _default_migration(self, review: Review) -> None:
        migration, spec = Migration(review.object), review.object.get("spec")
        _add_finalizer(migration, MIGRATION_FINALIZER)
        if isinstance(spec, dict) and isinstance(name := spec.get("vmiName"), str):  # the CRD refuses anything else
            migration.labels[Label.VMI_NAME] = label_id(name)

    def _check_new_migration(self, review: Review) -> None:
        """Like the real one, it is not atomic with the store: two creates at once can both pass."""
        spec = Migration(review.object).spec
        if not spec.vmi_name:
            raise Invalid("vmiName is missing")
        if spec.raw.get("priority") and not self._is_component(review):
            raise Invalid("Migration priority queue, only virt-controller is allowed to set priority field")
        if obstacle := self._obstacle_to_migrating(review.namespace, spec.vmi_name):
            raise ApiError(obstacle, code=400)

    def _obstacle_to_migrating(self, namespace: str, name: str) -> str | None:
        vmi = None if "/" in name else self.client.find(Vmi, f"{namespace}/{name}")
        if vmi is None:
            return f'the VMI "{namespace}/{name}" does not exist'
        if vmi.final:
            return "Cannot migrate VMI in finalized state."
        if (migratable := vmi.status.condition("LiveMigratable")).status == "False":
            return f"Cannot migrate VMI, Reason: {migratable.reason}, Message: {migratable.message}"
        for other in self.client.list(Migration, namespace, labels=f"{Label.VMI_NAME}={label_id(name)}"):
            if not other.final:
                return (
                    f"in-flight migration detected. Active migration job ({other.uid}) is currently already in "
                    f"progress for VMI {name}."
                )
        return None

    def _check_migration_update(self, review: Review) -> None:
        old, new = Migration(review.old), Migration(review.object)
        if not same_spec(new.raw, old.raw):
            raise Invalid("update of Migration object's spec is restricted")
        selector = old.labels.get(Label.VMI_NAME)
        if selector is not None and not old.final and new.labels.get(Label.VMI_NAME) != selector:
            raise Invalid("selector label can't be modified on an in-flight migration")


def _webhook(
    name: str, kind: type[Object], review: Callable[[Review], None], *operations: Operation, mutating: bool = False
) -> Webhook:
    return Webhook(f"{name}.kubevirt.io", kind.KIND.api_version, kind.KIND.resource, operations, review, mutating)


def _reserved_labels(vmi: Vmi) -> dict[str, str]:
    return {name: value for name, value in vmi.labels.items() if name in _RESERVED_LABELS}


def _add_finalizer(obj: Object, finalizer: str) -> None:
    if finalizer not in obj.metadata.finalizers:
        obj.metadata.finalizers.append(finalizer)
