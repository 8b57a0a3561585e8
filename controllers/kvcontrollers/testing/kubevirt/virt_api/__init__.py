"""The simulated virt-api's `subresources.kubevirt.io`, and the client side of it. Its webhooks are in `admission`."""
