"""Questions about a stretch of time: what the rules would have caught, and what they changed."""
