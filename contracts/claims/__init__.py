"""Claims, handoffs and research."""
