"""What `open-work` prints."""
