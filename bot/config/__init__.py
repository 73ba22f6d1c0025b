"""How a process is set up: its settings, its logs and the App's manifest."""
