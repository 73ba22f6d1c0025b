"""Messages to agents' channels, who knows of a turn already, and replies by code."""
