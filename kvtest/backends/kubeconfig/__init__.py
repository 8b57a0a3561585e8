"""Any cluster that the user names. kvtest is a guest there."""
