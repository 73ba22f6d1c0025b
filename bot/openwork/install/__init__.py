"""`open-work install`: the hooks, the MCP server and the skill, in a coding agent's settings."""
