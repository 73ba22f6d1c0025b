"""The coding agents that `wakeline run --agent` starts, each by one small adapter."""
