"""What `wakeline why` says of an item."""
