"""What needs people, what each agent is doing, what waits and what is done, across repositories."""
