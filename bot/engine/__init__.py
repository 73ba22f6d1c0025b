"""The loop: hints in, GitHub reread, the difference written."""
