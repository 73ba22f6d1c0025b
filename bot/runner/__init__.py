"""`wakeline run`: a wake starts the user's own agent. Start reading at `loop.py`, then `job.py`."""
