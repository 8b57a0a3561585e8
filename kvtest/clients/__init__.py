"""Every patch of somebody else's library, and the guard that keeps clients off the developer's own cluster."""
