"""What should happen: pure functions over the contracts."""
