"""A small operator with a natural bug: each Website gets one server Pod, unless the Pod cache is stale."""

from kvtest.api.core import Pod
from kvtest.runtime import Context, Controller, Object, View


class WebsiteStatus(View):
    phase: str


class Website(Object, api_version="example.com/v1", resource="websites"):
    status: WebsiteStatus


class WebsiteController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.websites = self.watch(Website)
        self.websites.on_change(self.enqueue)
        pods = self.watch(Pod)
        pods.on_change(lambda pod: self.queue.add(f"{pod.namespace}/{pod.controller.name}"))
        self.pods_by_owner = pods.index(lambda pod: [pod.controller.uid])

    def sync(self, key: str) -> None:
        website = self.websites.get(key)
        if website is None:
            return
        # The bug: the cache may not show the Pod that the last sync created.
        if not self.pods_by_owner[website.uid]:
            self.client.create(server_for(website))
        if website.status.phase != "Deployed":
            self.client.patch(website, {"status": {"phase": "Deployed"}}, subresource="status")


def server_for(website: Website) -> Pod:
    pod = Pod(spec={"containers": [{"name": "server", "image": "nginx"}]})
    pod.metadata.generate_name = f"{website.name}-"
    pod.metadata.namespace = website.namespace
    pod.metadata.owner_references = [website.as_owner()]
    return pod
