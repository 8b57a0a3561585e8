"""Role-based access control for the fake server, and the least Roles that a run needed."""
