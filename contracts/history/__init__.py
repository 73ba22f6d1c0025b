"""A repository's past, and what `backtest` and `stats` find in it."""
