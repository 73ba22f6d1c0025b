"""One run at a time, each with one outcome, and never an endless loop."""
