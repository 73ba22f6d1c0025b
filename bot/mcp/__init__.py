"""An agent's tools over MCP. They run outside its sandbox, with a token that it need not hold."""
