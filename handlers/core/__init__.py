"""What every rule uses: its context, actors, wakes, and passing the turn."""
