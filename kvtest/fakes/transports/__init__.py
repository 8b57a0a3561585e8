"""Ways into the fake server."""
