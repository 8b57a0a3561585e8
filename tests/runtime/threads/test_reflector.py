"""The server is a script here, since a real one cannot be made to fail on cue."""

import queue

import pytest

from kvtest.api.core import ConfigMap
from kvtest.api.errors import Expired, NoSuchKind, Unavailable
from kvtest.api.wire import Caller, Response, WatchEvent
from kvtest.runtime import Client, Informer, Tombstone
from kvtest.runtime.threads.reflector import Reflector, Watching


def version(name, number):
    metadata = {"name": name, "namespace": "ns", "resourceVersion": str(number)}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}


def page(number, *items, more=""):
    return {"metadata": {"resourceVersion": str(number), "continue": more}, "items": list(items)}


class Stream:
    def __init__(self, steps):
        self.steps = steps

    def __iter__(self):
        for step in self.steps:
            if isinstance(step, Exception):
                raise step
            yield WatchEvent(*step)

    def interrupt(self):
        pass

    close = interrupt


class Run:
    """Answers each request with the next reply: a page, a watch's steps or an error. Stops when they run out."""

    def __init__(self, *replies, on_add=None, **settings):
        self.replies = list(replies)
        self.asked, self.heard, self.bugs = [], [], queue.Queue()
        self.informer = Informer(ConfigMap)
        self.informer.subscribe(
            on_add=on_add or (lambda obj: self.heard.append(f"add {obj.name}")),
            on_update=lambda _, new: self.heard.append(f"update {new.name}"),
            on_delete=lambda gone: self.heard.append("tombstone" if isinstance(gone, Tombstone) else "delete"),
        )
        self.reflector = Reflector(
            self.informer,
            Client(self, Caller("test")),
            lambda request: Stream(self.answer(request)),
            Watching(longest_pause=0, **settings),
            on_listed=lambda: None,
            on_change=lambda: None,
            on_bug=self.bugs.put,
        )
        self.reflector.thread.start()
        self.reflector.thread.join()

    def send(self, request):
        return Response(200, self.answer(request))

    def answer(self, request):
        position = request.params.get("resourceVersion") or request.params.get("continue", "")
        self.asked.append(f"{request.verb} {position}".strip())
        if not self.replies:
            self.reflector.stop()
            raise Unavailable("the script has ended")
        if isinstance(reply := self.replies.pop(0), Exception):
            raise reply
        return reply


def test_a_list_is_read_page_by_page_and_then_watched():
    run = Run(page(5, version("a", 1), more="next"), page(5, version("b", 2)))

    assert run.asked == ["list", "list next", "watch 5"]
    assert run.heard == ["add a", "add b"]


@pytest.mark.parametrize("ending", [[], [Unavailable("cut off")]])
def test_a_watch_resumes_from_the_last_event_or_bookmark(ending):
    bookmark = ("BOOKMARK", {"metadata": {"resourceVersion": "9"}})

    run = Run(page(5), [("ADDED", version("a", 6)), *ending], Unavailable("refused"), [bookmark, *ending])

    assert run.asked == ["list", "watch 5", "watch 6", "watch 6", "watch 9"]
    assert run.heard == ["add a"]


def test_after_410_it_lists_again_and_reports_what_it_missed():
    run = Run(page(5, version("a", 1)), [Expired("too old")], page(20, version("b", 19)))

    assert run.asked == ["list", "watch 5", "list", "watch 20"]
    assert run.heard == ["add a", "add b", "tombstone"]


def test_it_waits_for_a_kind_that_is_not_served_yet():
    run = Run(NoSuchKind("no"), NoSuchKind("no"), page(5, version("a", 1)))

    assert run.informer.has_synced
    assert run.heard == ["add a"]


def test_a_resync_reports_every_object_without_asking_the_server():
    run = Run(page(5, version("a", 1)), [], resync=0)

    assert run.asked == ["list", "watch 5", "watch 5"]
    assert run.heard == ["add a", "update a", "update a"]


def test_objects_that_are_not_included_never_reach_the_cache():
    events = [("ADDED", version("theirs-2", 6))]

    run = Run(page(5, version("ours", 1), version("theirs", 2)), events, includes=lambda obj: obj.name == "ours")

    assert run.heard == ["add ours"]
    assert run.asked[-1] == "watch 6"


def test_a_bug_in_a_handler_is_reported_and_the_cache_lives_on():
    run = Run(page(5), [("ADDED", version("a", 6))], page(6, version("a", 6)), on_add=lambda _: 1 / 0)

    assert isinstance(run.bugs.get_nowait(), ZeroDivisionError)
    assert run.asked[-1] == "watch 6"
