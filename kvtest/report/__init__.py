"""A timeline as one self-contained web page."""
