"""Records and findings as Markdown."""
