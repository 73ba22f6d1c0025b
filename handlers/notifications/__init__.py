"""What an owner's channels are told."""
