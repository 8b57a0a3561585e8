"""Where the loop asks whether things should go otherwise than in the usual way."""

from __future__ import annotations

from kvtest.api.wire import Request, Response
from kvtest.fakes.loop.feed import Feed
from kvtest.fakes.loop.process import Runner
from kvtest.runtime.intercept import Send


class Chooser:
    """This one never interferes: caches are current, actors take turns, and calls succeed. The explorer has its own."""

    disturbs = False
    """This run has faults that the test did not ask for."""
    hurries = False
    """A wait for "gone" may end while something is still held back, so that the test's next writes race with it."""
    is_behind = False
    """Such a wait has ended, and the cluster has not caught up since."""

    def before_delivery(self, feed: Feed) -> None:
        """The feed's next event is about to reach its cache."""

    def before_step(self, runner: Runner) -> None:
        """It is this runner's turn."""

    def before_letting_go(self) -> bool:
        """Nothing can run until a delay ends. True if it has found something else to do first."""
        return False

    def ends_wait(self, lasted: bool) -> bool:
        """What the test waits for has come about, and has or has not lasted until the calm. False to wait on."""
        return True

    def call(self, request: Request, send: Send) -> Response:
        """An actor calls the server."""
        return send(request)
