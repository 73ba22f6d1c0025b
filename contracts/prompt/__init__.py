"""What an agent is told when it starts."""
