"""What `wakeline why` prints."""
