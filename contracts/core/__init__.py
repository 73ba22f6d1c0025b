"""Models' base, names of things on GitHub, and text that is safe to write."""
