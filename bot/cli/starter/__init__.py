"""What `wakeline init` asks, writes and sets up."""
