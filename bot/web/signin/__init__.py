"""Who is looking at the inbox, and what they may see and do."""
