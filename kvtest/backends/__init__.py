"""Back ends differ in what is real."""
