"""Running git. Except in `as_user`, no hook or setting that an agent could write is run."""
