"""The stall report: its order, and what is silenced."""
