"""Somebody else's operator, as it is: a plain reconcile function, a kopf operator or a command."""
