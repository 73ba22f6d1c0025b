"""The stall report, and the findings about a repository that go in it."""
