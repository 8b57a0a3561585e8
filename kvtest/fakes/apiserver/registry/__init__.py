"""Which resources a server serves, built-in or custom, and in which shapes."""
