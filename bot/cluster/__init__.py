"""Running on several machines. One process needs nothing in here."""
