"""What a person is sent, and what their short replies mean."""
