"""`open-work`: an actor's open items, derived from records.

`main`, `hooks`, `worker` and `state` import only the standard library: they run at every stop.
"""
