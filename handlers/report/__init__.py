"""The stall report: its order, what is silenced, and the App's own findings."""
