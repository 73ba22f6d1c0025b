"""What an actor should do now, in order. Lists, hooks and pickers only take from it."""
