"""The server: routes each request, authorizes it, and hands it to the stage that serves it.

- Requests run side by side. A write is admitted with no lock held, so a webhook may be slow, and may call back in from
  any thread. It is committed if what it read still holds, and otherwise starts again.
- Sinks and observers hear of commits in order, under the store's lock, and see the store as that commit left it. They
  may read, but must not wait for another thread. To write, they use `after_commit`.
- A refused request changes nothing.
- The same requests, clock and random source give the same replies.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from random import Random

from kvtest.api.admission import Webhook
from kvtest.api.errors import ApiError, BadRequest, NotSupported, UsageError
from kvtest.api.frozen import Json
from kvtest.api.wire import Caller, Request, Response, WatchEvent
from kvtest.fakes.apiserver import admission, bootstrap
from kvtest.fakes.apiserver.flags import DEFAULT_FLAGS, Flags
from kvtest.fakes.apiserver.pipeline import definitions, deletion, reads, writes
from kvtest.fakes.apiserver.registry import discovery
from kvtest.fakes.apiserver.registry.aggregated import AggregatedVersion
from kvtest.fakes.apiserver.registry.served import Registry
from kvtest.fakes.apiserver.requests import options
from kvtest.fakes.apiserver.requests.calls import CRDS, Call, Commit, State
from kvtest.fakes.apiserver.storage.store import ObjectStore
from kvtest.fakes.apiserver.subresources import binding, connect, eviction, reviews, scale
from kvtest.fakes.apiserver.subresources.logs import Follower, Logs
from kvtest.fakes.apiserver.subresources.sessions import Session, Target, refuse_unscripted
from kvtest.fakes.apiserver.subresources.tokens import Tokens
from kvtest.schema import Catalog, catalog
from kvtest.schema.values import is_too_deep

_STAGES: Mapping[str, Callable[[Call], Response]] = {
    "get": reads.get,
    "list": reads.list_objects,
    "create": writes.create,
    "update": writes.update,
    "patch": writes.patch,
    "delete": deletion.delete,
    "deletecollection": deletion.delete_collection,
}


class _ThisThread(threading.local):
    requests = 0
    """How many it is inside of."""


class ApiServer:
    def __init__(
        self,
        k8s: str = "1.34",
        *,
        now: Callable[[], float],
        random: Random,
        like: ApiServer | None = None,
        flags: Flags = DEFAULT_FLAGS,
    ) -> None:
        """Starts with what a new cluster has or, as cheaply, with the objects and CRDs that `like` has now."""
        self.catalog = catalog(k8s)
        self.observers: list[Callable[[Commit], None]] = []
        """Called after every stored change, once watchers have been told."""
        self.on_reply: Callable[[Request, Response], None] = lambda *_: None
        self.on_refusal: Callable[[Request, ApiError | NotSupported], None] = lambda *_: None
        """These two hear how each request ended, whichever way it came in."""
        self.authorizer: Callable[[Request], None] | None = None
        """Raises `Forbidden` for what a caller may not do. With none, everybody may do everything."""
        self.open_session: Callable[[Target], Session] = refuse_unscripted
        """Stands for the container, in an exec, an attach or a port-forward that has been allowed."""
        self.logs = Logs(now)
        if like and like.catalog is not self.catalog:
            raise UsageError(f"a server for Kubernetes {k8s} cannot start like one for {like.catalog.k8s}")
        start = like._state if like else _new_cluster(self.catalog, int(now()), flags)
        self.registry = Registry(self.catalog, start.registry.custom)
        self._state: State = State(self.registry, start.store.copy(), now, random, self._announce, flags)
        self._state.check_create = self._authorize_create
        self.webhook_client = self._state.webhook_client
        """Calls the webhooks that objects configure, once it has been given a way to."""
        definitions.adopt(self._state)
        self._state.allows = self._allows
        self._lock = self._state.lock
        self._tokens = Tokens(self._state)
        self.static_tokens = self._tokens.static
        """The tokens that a transport accepts besides those issued here, for TokenReview to know them too."""
        self._thread = _ThisThread()
        self.requests_made = 0

    def handle(self, request: Request) -> Response:
        """Raises `ApiError` for what Kubernetes refuses, and `NotSupported` for what is not modelled."""
        if request.verb == "watch":
            raise UsageError("a watch has no single response; call watch() with a sink")
        self._thread.requests += 1
        self.requests_made += 1
        try:
            if request.api_version in self.registry.aggregated:
                response = self._pass_on(request)
            else:
                with self._lock.to_read:
                    call = self._route(request)
                response = self._serve(call)
        except (ApiError, NotSupported) as refusal:
            self.on_refusal(request, refusal)
            raise
        else:
            self.on_reply(request, response)
            return response
        finally:
            self._thread.requests -= 1

    def watch(self, request: Request, sink: Callable[[WatchEvent], None]) -> Callable[[], None]:
        """Call `sink` with each event, until the returned function is called or an ERROR event ends the watch."""
        with self._lock:
            stop_watching = reads.watch(self._route(request), sink)

        def stop() -> None:
            with self._lock:
                stop_watching()

        return stop

    def follow_log(self, follower: Follower) -> None:
        """Its pod may have changed since the log was read."""
        metadata = follower.pod["metadata"]
        with self._lock:
            pod = self._state.store.get("", "pods", metadata["namespace"], metadata["name"])
            self.logs.follow(follower, pod if pod and pod["metadata"]["uid"] == metadata["uid"] else None)

    def report_progress(self, sink: Callable[[int], None]) -> None:
        """Calls `sink` with the latest revision: after watchers have been told of it, and before the next.

        While some watcher waits for a conversion webhook there is no such moment, and it is not called.
        """
        with self._lock:
            if not self._state.watches.unconverted:
                sink(self.revision)

    def served_now(self) -> Registry:
        """A copy of the registry, which later changes to CRDs leave alone."""
        with self._lock:
            copy = Registry(self.catalog, self.registry.custom)
            copy.aggregated = self.registry.aggregated
            return copy

    def resources(self, api_version: str) -> Json:
        """Its APIResourceList. Raises `NoSuchKind` if it is not served.

        Unlike over HTTP, a version whose converter is out of reach has no verbs, so that the actors choose another.
        """
        with self._lock.to_read:
            listing = discovery.resource_list(self.registry, api_version)
            unusable = {each.plural for each in self.registry.custom_resources(api_version) if each.is_out_of_reach}
        if not unusable:
            return listing
        entries = [{**entry, "verbs": []} if entry["name"] in unusable else entry for entry in listing["resources"]]
        return {**listing, "resources": entries}

    def api_versions(self) -> list[str]:
        """Each group's preferred version comes before its others."""
        groups = self.served_now().groups()
        return [discovery.api_version(group, version) for group, versions in groups.items() for version in versions]

    def objects(self, api_version: str, resource: str) -> Iterable[Json]:
        """The stored objects, oldest first, with no request made. Those that a webhook converts come as stored."""
        with self._lock:
            found = self.registry.find(api_version, resource)
            return [obj if found.calls_webhook else found.served(obj) for obj in self._state.store.all(*found.table)]

    def peek(self, api_version: str, resource: str, namespace: str, name: str) -> Json | None:
        """What an administrator's get would return, with no request made. None if it takes a request to tell."""
        if api_version in self.registry.aggregated:
            return None
        with self._lock.to_read:
            found = self.registry.find(api_version, resource)
            stored = self._state.store.get(*found.table, namespace, name)
        return None if stored is None or found.calls_webhook else found.served(stored)

    def everything(self) -> Iterable[Json]:
        """The stored objects of all kinds, as they are stored."""
        with self._lock:
            return self._state.store.everything()

    def add_webhook(self, webhook: Webhook) -> None:
        """It is asked about its resource in every version."""
        with self._lock:
            key, known = (
                (webhook.api_version.rpartition("/")[0], webhook.resource.partition("/")[0]),
                self._state.webhooks,
            )
            self._state.webhooks = {**known, key: (*known.get(key, ()), webhook)}

    def add_api_group(self, versions: Iterable[AggregatedVersion]) -> None:
        """Its functions are called with no lock held, once the caller has been authorized."""
        with self._lock:
            self.registry.aggregated = {**self.registry.aggregated, **{each.api_version: each for each in versions}}

    def observe(self, observer: Callable[[Commit], None]) -> Iterable[Json]:
        """Adds an observer. Returns `everything` as it is just before the first commit that the observer hears of."""
        with self._lock:
            self.observers.append(observer)
            return self.everything()

    def after_commit(self, action: Callable[[], object]) -> None:
        """For an observer: runs `action` with no lock held, before the request that is committing goes on."""
        self._lock.after_release(action)

    def guard_grants(self, check: Callable[[Request, Json, Json | None], None]) -> None:
        """`check` gets each Role, ClusterRole or binding that is about to be stored, and its old version."""
        self._state.check_grant = check

    def draw_apart(self, callers: frozenset[str]) -> None:
        """What these create leaves the seeded names and UIDs of all other objects as they would be without it."""
        self._state.draw_apart = callers

    def authenticate(self, token: str) -> Caller | None:
        """The service account that this server issued `token` to, if it is still good."""
        with self._lock:
            return self._tokens.authenticate(token)

    def redate(self, moved: Callable[[Json], Json], seconds: int) -> None:
        """The clock's date has moved by `seconds`. Objects, logs and tokens move with it, and nobody is told."""
        with self._lock:
            self._state.store.rewrite(moved)
            self._state.redated = moved
            self.logs.redate(seconds)
            self._tokens.date_offset += seconds

    def compact(self) -> None:
        """Forget the past, as etcd does now and then: watches and pages from before now get 410."""
        with self._lock:
            self._state.store.compact()

    def is_still_like(self, start: ApiServer) -> bool:
        """For a server that began like `start`: nothing was written, no time passed, and nobody watches or admits."""
        with self._lock:
            is_attended = self._state.watches or self._state.webhooks
            is_alike = (self.revision, self.now, self._state.flags) == (start.revision, start.now, start._state.flags)
            return is_alike and not is_attended

    def skip(self, start: ApiServer, later: ApiServer) -> bool:
        """If it is still like `start`, takes the objects and CRDs that `later` has now, and tells nobody."""
        with self._lock:
            if not self.is_still_like(start):
                return False
            self.registry.custom = dict(later.registry.custom)
            self._state.store = later._state.store.copy()
            definitions.adopt(self._state)
            return True

    @property
    def in_request(self) -> bool:
        """Whether the calling thread is inside `handle`, as it is in a webhook or an observer."""
        return self._thread.requests > 0

    @property
    def revision(self) -> int:
        """The resourceVersion of the latest change."""
        return self._state.store.revision

    @property
    def now(self) -> float:
        return self._state.now()

    def _route(self, request: Request) -> Call:
        if self.authorizer:
            self.authorizer(request)
        call = Call(self._state, request)
        call.resource.check_route(request)
        if request.verb in ("update", "patch") and self.authorizer and _would_create(call):
            self._authorize_create(request)
        return call

    def _pass_on(self, request: Request) -> Response:
        if self.authorizer:
            with self._lock.to_read:  # a real server looks no further than a subresource's first segment
                self.authorizer(replace(request, subresource=request.subresource.partition("/")[0]))
        return self.registry.aggregated[request.api_version].answer(request)

    def _authorize_create(self, request: Request) -> None:
        if self.authorizer:
            self.authorizer(replace(request, verb="create"))

    def _allows(self, user: Caller, question: Json) -> bool:
        with self._lock:
            return reviews.is_allowed(self.authorizer, user, question)

    def _serve(self, call: Call) -> Response:
        request = call.request
        if request.verb in ("create", "update", "patch"):
            options.check_write_options(request, self.catalog.minor)
        try:
            return self._stage(call)(call)
        except ApiError as error:
            error.warnings = call.warnings
            raise
        except RecursionError:
            if is_too_deep(request.body):
                raise BadRequest("the body is nested too deeply: exceeded max depth") from None
            raise
        finally:
            if (call.resource.definition or call.resource.table == CRDS) and request.is_write:
                with self._lock:
                    definitions.settle(self._state)

    def _stage(self, call: Call) -> Callable[[Call], Response]:
        request = call.request
        if request.subresource == "scale":
            return scale.get if request.verb == "get" else scale.write
        if call.resource.definition or (request.verb != "create" and not request.subresource):
            return _STAGES[request.verb]
        match request.subresource or request.resource:
            case "binding" | "bindings":
                return binding.bind
            case "eviction":
                return eviction.evict
            case "exec" | "attach" | "portforward":
                return connect.connect
            case "log":
                return self.logs.read
            case "token":
                return self._tokens.issue
            case "tokenreviews":
                return lambda call: self._tokens.review(admission.admit_review(call))
            case "selfsubjectreviews":
                return lambda call: reviews.who_am_i(admission.admit_review(call))
            case "selfsubjectrulesreviews":
                return partial(self._review, reviews.review_rules)
            case "subjectaccessreviews" | "selfsubjectaccessreviews" | "localsubjectaccessreviews":
                return partial(self._review, reviews.review_access)
        return _STAGES[request.verb]

    def _review(self, review: Callable[..., Response], call: Call) -> Response:
        call = admission.admit_review(call)
        with self._lock:  # the authorizer always runs under it
            return review(call, authorizer=self.authorizer)

    def _announce(self, commit: Commit) -> None:
        if commit.old:
            self.logs.saw_change(commit.old, commit.new)
        for observer in self.observers:
            observer(commit)


def _would_create(call: Call) -> bool:
    request = call.request
    is_apply = request.verb == "patch" and request.patch_type == "apply"
    is_upsert = request.verb == "update" and call.resource.rules.create_on_update
    return (is_apply or is_upsert) and not request.subresource and call.find() is None


@lru_cache(maxsize=16)
def _new_cluster(known: Catalog, time: int, flags: Flags) -> State:
    state = State(Registry(known), ObjectStore(), lambda: time, Random("a new cluster"), lambda _: None, flags)
    bootstrap.populate(state)
    return state
