"""The rules and measures over a past period, for `backtest`, `replay` and `stats`."""
