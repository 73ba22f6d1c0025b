"""What can be done on GitHub. Each deed exists once, for REST, GraphQL and the control routes."""
