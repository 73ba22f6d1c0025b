"""What the App keeps in memory. All of it can be read again from GitHub."""
