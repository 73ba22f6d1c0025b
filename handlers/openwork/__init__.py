"""What `open-work` shows of an agenda, and what a tracker may say."""
