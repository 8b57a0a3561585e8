"""What the default admission plugins do to a pod: its priority, its tolerations and its runtime class."""

from __future__ import annotations

from kvtest.api.frozen import EMPTY, Json, freeze
from kvtest.fakes.apiserver import statuses
from kvtest.fakes.apiserver.kinds.parts.admission import denial
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext, editable
from kvtest.schema.fields import quote

_DEFAULT_TOLERATIONS = freeze(
    [
        {"key": f"node.kubernetes.io/{trouble}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
        for trouble in ("not-ready", "unreachable")
    ]
)


def admit(pod: Json, old: Json | None, context: WriteContext) -> None:
    if old is not None and pod["spec"] is old["spec"]:
        return
    spec, enables = editable(pod, "spec"), context.flags.enables
    if enables("Priority"):
        if old is None:
            _set_priority(pod, context)
        else:
            spec.update({key: old["spec"][key] for key in ("priority", "preemptionPolicy") if key not in spec})
    tolerations = spec.get("tolerations", ())
    covered = {each.get("key") for each in tolerations if each.get("effect", "NoExecute") == "NoExecute"}
    if None not in covered and enables("DefaultTolerationSeconds"):
        spec["tolerations"] = [*tolerations, *(each for each in _DEFAULT_TOLERATIONS if each["key"] not in covered)]
    if old is None and "runtimeClassName" in spec and enables("RuntimeClass"):
        _apply_runtime_class(pod, context)


def vet_overhead(pod: Json, context: WriteContext) -> None:
    runtime = context.stored.get("node.k8s.io", "runtimeclasses", "", pod["spec"].get("runtimeClassName", ""))
    if "podFixed" not in (runtime or EMPTY).get("overhead", EMPTY):
        raise denial("pods", pod, "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead")


def _set_priority(pod: Json, context: WriteContext) -> None:
    spec = pod["spec"]
    if name := spec.get("priorityClassName"):
        chosen = context.stored.get("scheduling.k8s.io", "priorityclasses", "", name)
        if chosen is None:
            raise denial("pods", pod, f"no PriorityClass with name {name} was found")
    else:
        defaults = [
            each for each in context.stored.all("scheduling.k8s.io", "priorityclasses") if each.get("globalDefault")
        ]
        chosen = min(defaults, key=lambda each: each["value"]) if defaults else EMPTY
        if chosen:
            spec["priorityClassName"] = chosen["metadata"]["name"]
    computed = (
        ("priority", "integer value of priority", chosen.get("value", 0)),
        (
            "preemptionPolicy",
            "string value of PreemptionPolicy",
            chosen.get("preemptionPolicy", "PreemptLowerPriority"),
        ),
    )
    for key, words, value in computed:
        if spec.setdefault(key, value) != value:
            why = f"the {words} ({spec[key]}) must not be provided in pod spec; "
            raise denial(
                "pods", pod, f"{why}priority admission controller computed {value} from the given PriorityClass name"
            )


def _apply_runtime_class(pod: Json, context: WriteContext) -> None:
    spec, name = pod["spec"], pod["spec"]["runtimeClassName"]
    if name == "":
        raise statuses.unclassified("resource name may not be empty")
    runtime = context.stored.get("node.k8s.io", "runtimeclasses", "", name)
    if runtime is None:
        raise denial("pods", pod, f"pod rejected: RuntimeClass {quote(name)} not found")
    overhead, scheduling = runtime.get("overhead", EMPTY).get("podFixed"), runtime.get("scheduling", EMPTY)
    if overhead is not None and spec.setdefault("overhead", overhead) != overhead:
        raise denial("pods", pod, "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead")
    for key, value in scheduling.get("nodeSelector", EMPTY).items():
        if (own := editable(spec, "nodeSelector").setdefault(key, value)) != value:
            why = (
                f"conflict: runtimeClass.scheduling.nodeSelector[{key}] = {value}; pod.spec.nodeSelector[{key}] = {own}"
            )
            raise denial("pods", pod, why)
    if added := [each for each in scheduling.get("tolerations", ()) if each not in spec.get("tolerations", ())]:
        spec["tolerations"] = [*spec.get("tolerations", ()), *added]
