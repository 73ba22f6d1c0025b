"""Git in a clone that an agent can write to, running no hook or setting that it could write."""
