"""What each verb does, from a routed request to a stored change or a reply."""
