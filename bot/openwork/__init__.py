"""`open-work`: an actor's open items, derived from records.

`main`, `hooks` and `state` import only the standard library, since they run at every stop.
"""
