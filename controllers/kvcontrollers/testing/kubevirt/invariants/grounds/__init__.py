"""The grounds that each of our controllers must have for each sort of write."""
