"""What every feature is made of: events, commands, facts, wakes and effects."""
