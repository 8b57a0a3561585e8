"""Service account tokens: issued, reviewed, and turned back into callers.

A token holds its own claims, so none is remembered. It is good until it expires or what it names is deleted. The
signing key is the one thing in the server that does not follow the seed: a token opens a real socket, so it must not be
predictable.
"""

from __future__ import annotations

import base64
import json
import os

from kvtest.api.errors import BadRequest
from kvtest.api.frozen import EMPTY, Json
from kvtest.api.syntax.times import format_time
from kvtest.api.wire import Caller, Response
from kvtest.fakes.apiserver import admission, statuses
from kvtest.fakes.apiserver.requests import bodies
from kvtest.fakes.apiserver.requests.calls import Call, State
from kvtest.schema import fields

_BINDABLE = {"Pod": "pods", "Secret": "secrets", "Node": "nodes"}
_PLURALS = {"serviceaccount": "serviceaccounts"} | {kind.lower(): plural for kind, plural in _BINDABLE.items()}
_SHORTEST, _LONGEST = 600, 2**32


class Tokens:
    def __init__(self, state: State) -> None:
        self._state = state
        self._issuer = state.flags.token_issuer
        self._key = os.urandom(32)
        self.static: dict[str, Caller] = {}
        self.date_offset = 0
        """How far the server's date has been moved. Each token notes it as its key ID, and so keeps its lifetime."""

    def issue(self, call: Call) -> Response:
        request = bodies.decode_as(call, "authentication.k8s.io/v1", "TokenRequest")
        bodies.place(call, request)
        request = admission.admit(call, "CREATE", request)
        account = call.require()["metadata"]
        spec = {**request["spec"], "audiences": request["spec"]["audiences"] or [self._issuer]}
        if spec["expirationSeconds"] is None:
            spec["expirationSeconds"] = 3600
        _check_lifetime(spec["expirationSeconds"])
        subject = {
            "namespace": account["namespace"],
            "serviceaccount": {"name": account["name"], "uid": account["uid"]},
        }
        if spec["boundObjectRef"] is not None:
            subject |= _bound(call, spec["boundObjectRef"])
        now = int(call.context.now)
        claims = {
            "aud": spec["audiences"],
            "exp": now + spec["expirationSeconds"],
            "iat": now,
            "iss": self._issuer,
            "kubernetes.io": subject,
            "nbf": now,
            "sub": f"system:serviceaccount:{account['namespace']}:{account['name']}",
        }
        header = {"alg": "HS256", "kid": str(self.date_offset)}
        unsigned = ".".join(_encode(json.dumps(part).encode()) for part in (header, claims))
        status = {"token": f"{unsigned}.{self._sign(unsigned)}", "expirationTimestamp": format_time(claims["exp"])}
        metadata = {"name": account["name"], "namespace": account["namespace"], "creationTimestamp": call.time}
        return call.reply(201, {**request, "metadata": metadata, "spec": spec, "status": status})

    def review(self, call: Call) -> Response:
        review = bodies.decode_object(call)
        if not review["spec"].get("token"):
            raise BadRequest("token is required for TokenReview in authentication")
        wanted = review["spec"].get("audiences") or [self._issuer]
        user, meant_for = self._holder(review["spec"]["token"])
        if audiences := [audience for audience in wanted if audience in meant_for]:
            return call.reply(201, review | {"status": {"authenticated": True, "user": user, "audiences": audiences}})
        error = "invalid bearer token"
        if user and review["spec"]["token"] not in self.static:
            has, needs = (f"[{' '.join(map(fields.quote, each))}]" for each in (meant_for, wanted))
            error = f"[{error}, token audiences {has} is invalid for the target audiences {needs}]"
        return call.reply(201, review | {"status": {"user": {}, "error": error}})

    def _holder(self, token: str) -> tuple[Json, list[str]]:
        """The user that a token stands for, and its audiences. Both are empty unless it is good."""
        if caller := self.static.get(token):
            groups = list(dict.fromkeys((*caller.groups, "system:authenticated")))
            return {"username": caller.username, "uid": caller.username, "groups": groups}, [self._issuer]
        if not (claims := self._claims(token)):
            return EMPTY, []
        subject = claims["kubernetes.io"]
        user = {"username": claims["sub"], "uid": subject["serviceaccount"]["uid"], "groups": list(_groups(claims))}
        extra = {
            f"authentication.kubernetes.io/{kind}-{key}": [value]
            for kind in ("pod", "node")
            for key, value in subject.get(kind, EMPTY).items()
        }
        return user | ({"extra": extra} if extra else {}), claims["aud"]

    def authenticate(self, token: str) -> Caller | None:
        claims = self._claims(token)
        if self._issuer not in claims.get("aud", ()):
            return None
        return Caller(claims["kubernetes.io"]["serviceaccount"]["name"], claims["sub"], _groups(claims))

    def _claims(self, token: str) -> Json:
        """Empty unless the token is still good."""
        import hmac

        unsigned, _, signature = token.rpartition(".")
        if not token.isascii() or not hmac.compare_digest(signature, self._sign(unsigned)):
            return EMPTY
        header, claims = (Json(json.loads(base64.urlsafe_b64decode(f"{part}=="))) for part in unsigned.split("."))
        subject = claims["kubernetes.io"]
        for key, plural in _PLURALS.items():
            if key in subject:
                namespace = "" if key == "node" else subject["namespace"]
                obj = self._state.store.get("", plural, namespace, subject[key]["name"])
                if obj is None or obj["metadata"]["uid"] != subject[key]["uid"]:
                    return EMPTY
        return claims if self._state.now() < claims["exp"] + self.date_offset - int(header["kid"]) else EMPTY

    def _sign(self, text: str) -> str:
        import hmac

        return _encode(hmac.digest(self._key, text.encode(), "sha256"))


def _check_lifetime(seconds: int) -> None:
    if not _SHORTEST <= seconds <= _LONGEST:
        limit = "less than 10 minutes" if seconds < _SHORTEST else "larger than 2^32 seconds"
        problem = fields.Invalid("spec.expirationSeconds", seconds, f"may not specify a duration {limit}")
        raise fields.refusal("authentication.k8s.io", "TokenRequest", "", [problem])


def _bound(call: Call, reference: Json) -> Json:
    kind, name = reference.get("kind", ""), reference.get("name", "")
    if kind not in _BINDABLE or reference.get("apiVersion") != "v1":
        group, _, version = reference.get("apiVersion", "").rpartition("/")
        raise BadRequest(f"cannot bind token to object of type {group}/{version}, Kind={kind}")
    namespace = "" if kind == "Node" else call.request.namespace
    uid = call.but(resource=_BINDABLE[kind], namespace=namespace, name=name).require()["metadata"]["uid"]
    if reference.get("uid", uid) != uid:
        why = (
            f"the UID in the bound object reference ({reference['uid']}) does not match the UID in record. "
            "The object might have been deleted and then recreated"
        )
        raise statuses.conflict(statuses.Subject("", kind), name, why)
    return {kind.lower(): {"name": name, "uid": uid}}


def _groups(claims: Json) -> tuple[str, ...]:
    namespace = claims["kubernetes.io"]["namespace"]
    return "system:serviceaccounts", f"system:serviceaccounts:{namespace}", "system:authenticated"


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
