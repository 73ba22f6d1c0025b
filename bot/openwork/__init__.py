"""`open-work`: an actor's open items, derived from records.

`main`, `hooks`, `worker` and `state` load no other library on a quiet stop, as most stops are.
"""
