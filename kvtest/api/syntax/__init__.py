"""The small text formats inside objects and requests: labels, selectors, quantities and times."""
