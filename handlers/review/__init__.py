"""Pull requests: verdicts, the gate, and whose turn it is."""
