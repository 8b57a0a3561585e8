"""virt-api's webhook for VirtualMachines."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from kvcontrollers.testing.kubevirt.admission import vm_needs
from kvcontrollers.testing.kubevirt.admission.vmi_checks import spec_problems
from kvcontrollers.vm.strategy import RunStrategy
from kvtest.api.admission import Review, Webhook
from kvtest.api.errors import Invalid
from kvtest.api.kubevirt import VirtualMachine, VmSpec
from kvtest.runtime import Client


def vm_webhooks(client: Client) -> list[Webhook]:
    kind = VirtualMachine.KIND
    name = "virtualmachine-validator.kubevirt.io"
    return [Webhook(name, kind.api_version, kind.resource, ("CREATE", "UPDATE"), partial(_review, client))]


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
    if problems:
        raise Invalid(", ".join(problems))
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
