"""How a test names objects, and how it seeds those that no single call could make."""
