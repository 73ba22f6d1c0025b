"""What `open-work` decides: whose an item is, how urgent, and what a tracker may say."""
