"""Tasks: claims, leases, handoffs and research."""
