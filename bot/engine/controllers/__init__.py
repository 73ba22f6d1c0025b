"""One function per kind of key. Each rereads, and writes the difference."""
