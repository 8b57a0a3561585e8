"""Where the loop asks whether things should go otherwise than in the usual way."""

from __future__ import annotations

from kvtest.api.wire import Request, Response
from kvtest.fakes.loop.feed import Feed
from kvtest.fakes.loop.process import Worker
from kvtest.runtime.intercept import Send


class Chooser:
    """This one never interferes: caches are current, actors take turns, and calls succeed. The explorer has its own."""

    hurries = False
    """A wait for "gone" may end while something is still held back, so that the test's next writes race with it."""

    def before_delivery(self, feed: Feed) -> None:
        """The feed's next event is about to reach its cache."""

    def before_sync(self, worker: Worker) -> None:
        """It is this worker's turn."""

    def before_letting_go(self) -> bool:
        """Nothing can run until a delay ends. True if it has found something else to do first."""
        return False

    def ends_wait(self, lasted: bool) -> bool:
        """What the test waits for has come about, and has or has not lasted until the calm. False to wait on."""
        return True

    def call(self, request: Request, send: Send) -> Response:
        """An actor calls the server."""
        return send(request)
