"""Resource quotas: `usage` and `scopes` say what an object costs and under which quotas, and `plugin` charges it."""
