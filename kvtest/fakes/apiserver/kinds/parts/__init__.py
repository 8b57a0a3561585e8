"""What kinds are declared from: the base classes, and small parts for defaults, validation and columns."""
