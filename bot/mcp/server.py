"""The MCP server, on the official SDK."""

from importlib.metadata import version

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from bot.client.coding_agent import SERVER
from bot.mcp.caller import Caller
from bot.mcp.tools import Tools

INSTRUCTIONS = (
    "Wakeline keeps the queue of work on GitHub, and my_work lists yours. "
    "Claim a task, do it, publish, hand off and stop. "
    "Never wait for checks, reviews or answers: you are started again when there is work."
)


def new_server(caller: Caller) -> MCPServer:
    server = MCPServer(
        SERVER, instructions=INSTRUCTIONS, version=version("wakeline"), log_level=None
    )
    tools = Tools(caller)
    reads = (tools.my_work, tools.why)
    writes = (tools.claim, tools.publish, tools.handoff, tools.review, tools.ask, tools.park)
    for tool in (*reads, *writes):
        hints = ToolAnnotations(read_only_hint=tool in reads, destructive_hint=False)
        words = " ".join((tool.__doc__ or "").split())
        server.add_tool(tool, description=words, annotations=hints, structured_output=False)
    return server
