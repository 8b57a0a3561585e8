"""The server's HTTP surface, with no socket: routes, media types, discovery documents, tables and streams."""
