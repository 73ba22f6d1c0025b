"""What is stored or sent: frozen models and their parsers, with no I/O and no clock."""
