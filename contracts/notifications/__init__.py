"""Messages to channels, and the replies to them."""
