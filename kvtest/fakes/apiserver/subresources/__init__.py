"""Requests that do something other than read or write the object that they name."""
