"""What a program in the test's own process has in place of an operating system.

`group` runs its threads one at a time, `connections` carries its calls to the API server in memory, and `outside` keeps
track of what it awaits from the real world. The patches in `kvtest.clients.stdlib` lead the standard library here.
"""
