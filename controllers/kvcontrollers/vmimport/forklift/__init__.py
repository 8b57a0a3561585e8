"""The import's dealings with Forklift: its inventory, the objects that make it copy, and its reports on them."""
