"""What a pod requests, or is limited to, as a whole."""

from __future__ import annotations

from typing import Literal

from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.quantity import add_quantities, parse_quantity
from kvtest.fakes.apiserver.kinds.parts.resources import is_huge_pages
from kvtest.fakes.apiserver.kinds.parts.shapes import dig


def is_pod_level(name: str) -> bool:
    return name in ("cpu", "memory") or is_huge_pages(name)


def of_containers(spec: Json, bound: Literal["requests", "limits"]) -> dict[str, str]:
    """The most that they come to at any one time."""
    steady: dict[str, str] = {}
    peak: dict[str, str] = {}
    starting = [(each, each.get("restartPolicy") == "Always") for each in spec.get("initContainers", ())]
    for container, stays in [*starting, *((each, True) for each in spec.get("containers") or ())]:
        for name, quantity in dig(container, f"resources.{bound}", EMPTY).items():
            total = add_quantities(steady.get(name, "0"), quantity)
            peak[name] = max(total, peak.get(name, total), key=parse_quantity)
            if stays:
                steady[name] = total
    return peak


def of_pod(spec: Json, bound: Literal["requests", "limits"]) -> dict[str, str]:
    """What the pod sets for itself takes the place of its containers' sum. The overhead is left out."""
    own = dig(spec, f"resources.{bound}", EMPTY)
    return of_containers(spec, bound) | {name: quantity for name, quantity in own.items() if is_pod_level(name)}
