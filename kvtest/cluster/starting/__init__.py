"""What `cluster.start` does: it tells bundles and the sorts of operator apart, and finds the account to run as."""
