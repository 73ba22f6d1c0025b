"""An MCP server with one tool, which tells what its process was given."""

import os

from mcp.server import MCPServer

server = MCPServer("echo")


@server.tool()
def variable(name: str) -> str:
    """The value of an environment variable."""
    return f"{name}={os.environ.get(name)}"


if __name__ == "__main__":
    server.run()
