"""The bundles that run these controllers on a test cluster. Only this package imports both them and the fakes."""
