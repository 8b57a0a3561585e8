"""The kinds that keep pods running from a template, and those that serve them."""
