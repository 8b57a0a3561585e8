"""virt-api's webhooks for VirtualMachines."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from kvcontrollers.testing.kubevirt.admission import vm_needs
from kvcontrollers.testing.kubevirt.admission.spelling import VM_LEVELS, refuse, unknown_fields
from kvcontrollers.testing.kubevirt.admission.vm_defaults import apply_defaults
from kvcontrollers.testing.kubevirt.admission.vmi_checks import shape_problems, spec_problems
from kvcontrollers.testing.kubevirt.crds import VM_SCHEMA
from kvcontrollers.vm.strategy import RunStrategy
from kvtest.api.admission import Review, Webhook
from kvtest.api.kubevirt import VirtualMachine, VmSpec
from kvtest.runtime import Client


def vm_webhooks(client: Client, *, defaults: bool, refusals: bool) -> list[Webhook]:
    kind = VirtualMachine.KIND
    webhook = partial(Webhook, api_version=kind.api_version, resource=kind.resource, operations=("CREATE", "UPDATE"))
    mutator = webhook("virtualmachines-mutator.kubevirt.io", review=partial(_mutate, client, defaults), mutating=True)
    validator = webhook("virtualmachine-validator.kubevirt.io", review=partial(_review, client))
    return [mutator, validator] if refusals else [mutator]


def _mutate(client: Client, defaults: bool, review: Review) -> None:
    """It comes before the CRD, which may refuse the VM for lack of the very field that was misspelt."""
    unknown, problems = list(unknown_fields(review, VM_LEVELS)), list(shape_problems(review.object, VM_SCHEMA))
    review.warnings.extend(unknown)
    if unknown:
        refuse(problems, review, VM_LEVELS)
    vm = VirtualMachine(review.object)
    if defaults and not problems and not vm.deleting:
        apply_defaults(vm, client.find)


def _review(client: Client, review: Review) -> None:
    vm = VirtualMachine(review.object)
    if vm.deleting:  # nothing may keep its finalizers from being removed
        return
    problems = [
        *vm_needs.matcher_problems(vm, VirtualMachine(review.old)),
        *vm_needs.profile_problems(vm_needs.found_profile(vm, client.find)),
        *_template_problems(vm.spec),
        *vm_needs.data_volume_problems(vm, review.namespace),
        *_strategy_problems(vm.spec),
    ]
    refuse(problems, review, VM_LEVELS)
    if vm.spec.running is not None:
        review.warnings.append("spec.running is deprecated, please use spec.runStrategy instead.")


def _template_problems(spec: VmSpec) -> Iterator[str]:
    """Memory is not asked for until the VMI is made, since an instancetype may supply it."""
    template = spec.template.spec.copy()
    template.domain.memory.guest = "1"
    for problem in dict.fromkeys(spec_problems(template)):
        yield f"spec.template.{problem}" if problem.startswith("spec.") else problem


def _strategy_problems(spec: VmSpec) -> Iterator[str]:
    if spec.running is not None and spec.run_strategy:
        yield (
            "Running and RunStrategy are mutually exclusive. "
            "Note that Running is deprecated, please use RunStrategy instead"
        )
    if spec.running is None and not spec.run_strategy:
        yield "RunStrategy must be specified"
    if spec.run_strategy and spec.run_strategy not in list(RunStrategy):
        yield f"Invalid RunStrategy ({spec.run_strategy})"
