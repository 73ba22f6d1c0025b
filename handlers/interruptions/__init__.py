"""What people are needed for, and when they are told."""
