"""Issues that monitors open and resolve."""
