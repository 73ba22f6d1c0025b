"""The MCP server's entry. It allows no tool: that is for the user to do."""

from bot.client.coding_agent import SERVER
from bot.config.env_files import PERSONAL
from bot.openwork.install.files import Files, Place, drop, lookup
from bot.openwork.install.hooks import program
from bot.openwork.state import Scope

_OF_GH = ("GH_CONFIG_DIR", "GH_ENTERPRISE_TOKEN", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS")
_OF_THE_NETWORK = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE")
FOR_CODEX = {
    # Codex passes a server only the variables that are named.
    "env_vars": sorted({*PERSONAL, *_OF_GH, *_OF_THE_NETWORK, "XDG_STATE_HOME", "SSH_AUTH_SOCK"}),
    "startup_timeout_sec": 30,
}


def set_server(files: Files, place: Place, scope: Scope | None) -> None:
    """What the user added to the entry, such as an approval mode, outlasts a second install."""
    with files.editing(place.path) as document:
        found = lookup(document, *place.keys, SERVER) or {}
        is_ours = "mcp" in (lookup(found, "args") or ())
        if is_ours and not scope:
            drop(document, *place.keys, SERVER)
        if found and scope and not is_ours:
            raise ValueError(f"it has another server called {SERVER}. Rename or remove that")
    if scope:
        defaults = FOR_CODEX if place.path.suffix == ".toml" else {}
        entry = {"command": program("wakeline"), "args": ["mcp", *scope.options]}
        files.put(
            place, SERVER, entry | {key: it for key, it in defaults.items() if key not in found}
        )
