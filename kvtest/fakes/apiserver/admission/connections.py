"""Only webhooks and policies have a say in an exec, an attach or a port-forward."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.admission import chain, configured_webhooks, function_webhooks
from kvtest.fakes.apiserver.admission.matching import Attributes
from kvtest.fakes.apiserver.requests.calls import Call


def admit_connection(call: Call, options: Json) -> None:
    """What they change in its options has no effect."""
    enables = call.state.flags.enables
    function_webhooks.mutate(call, "CONNECT", options, None)
    if enables("MutatingAdmissionWebhook"):
        configured_webhooks.mutate(Attributes(call, "CONNECT", options, None), lambda draft: draft)
    for name in filter(enables, ("ValidatingAdmissionPolicy", "Python functions", "ValidatingAdmissionWebhook")):
        chain.VALIDATING[name](call, "CONNECT", options, None)
