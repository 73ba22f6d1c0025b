"""What things are: frozen models, with no I/O and no clock."""
