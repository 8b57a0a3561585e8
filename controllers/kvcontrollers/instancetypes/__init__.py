"""Instancetypes, which size a guest, and preferences, which fill in what its template leaves open."""
