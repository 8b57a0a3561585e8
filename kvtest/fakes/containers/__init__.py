"""What answers in place of a container: the handlers of a test, and the protocols by which clients reach them."""
