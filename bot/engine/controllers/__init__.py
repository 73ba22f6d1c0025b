"""One function for each kind of key. Each rereads, and writes the difference."""
