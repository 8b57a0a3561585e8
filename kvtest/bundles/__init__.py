"""The bundles that kvtest itself brings."""
