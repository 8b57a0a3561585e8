"""The logs of containers, which a real server fetches from the kubelet and a simulated kubelet leaves here."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import Json
from kvtest.api.times import format_time, parse_time
from kvtest.api.wire import Response
from kvtest.fakes.apiserver.requests import options
from kvtest.fakes.apiserver.requests.calls import Call
from kvtest.fakes.apiserver.subresources import containers
from kvtest.schema import fields
from kvtest.schema.fields import quote

_MOST_LINES = 10_000


class Logs:
    """Each container keeps its last lines, until its pod goes."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._lines: dict[str, dict[str, deque[tuple[float, str]]]] = {}

    def append(self, pod: Json, container: str, text: str) -> None:
        lines = self._lines.setdefault(pod["metadata"]["uid"], {}).setdefault(container, deque(maxlen=_MOST_LINES))
        lines.extend((self._now(), line) for line in text.splitlines())

    def redate(self, seconds: float) -> None:
        for logs in self._lines.values():
            for name, lines in logs.items():
                logs[name] = deque(((time + seconds, line) for time, line in lines), _MOST_LINES)

    def forget(self, obj: Json) -> None:
        self._lines.pop(obj["metadata"]["uid"], None)

    def read(self, call: Call) -> Response:
        """The text is the body's `log`."""
        pod, params = call.require(), call.request.params
        _check_limits(call)
        container = containers.named(pod, params.get("container", ""))
        if "nodeName" not in pod["spec"]:
            return call.reply(204, {"log": ""})
        if options.flag(params, "previous"):
            name = pod["metadata"]["name"]
            raise BadRequest(f"previous terminated container {quote(container)} in pod {quote(name)} not found")
        since = _since(call)
        kept = list(self._lines.get(pod["metadata"]["uid"], {}).get(container, ()))  # a kubelet may be appending
        lines = [each for each in kept if each[0] >= since]
        if (tail := options.integer(params, "tailLines")) is not None:
            lines = lines[max(len(lines) - tail, 0) :]
        stamped = options.flag(params, "timestamps")
        text = "".join(f"{format_time(time)} {line}\n" if stamped else f"{line}\n" for time, line in lines)
        return call.reply(200, {"log": text.encode()[: options.integer(params, "limitBytes")].decode(errors="ignore")})


def _check_limits(call: Call) -> None:
    problems = []
    for name, least in (("tailLines", 0), ("limitBytes", 1), ("sinceSeconds", 1)):
        if (value := options.integer(call.request.params, name)) is not None and value < least:
            problems.append(fields.Invalid(name, value, f"must be greater than {'0' if least else 'or equal to 0'}"))
    if problems:
        raise fields.refusal("", "PodLogOptions", call.request.name, problems)


def _since(call: Call) -> float:
    params = call.request.params
    if (seconds := options.integer(params, "sinceSeconds")) is not None:
        return call.context.now - seconds
    try:
        return parse_time(params["sinceTime"]) if "sinceTime" in params else float("-inf")
    except ValueError:
        raise BadRequest(f"sinceTime: cannot parse {quote(params['sinceTime'])} as a time") from None
