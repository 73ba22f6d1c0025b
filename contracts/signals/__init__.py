"""What monitors send."""
