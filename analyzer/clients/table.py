"""The clients. A new one is a package beside these, a module in `hook/`, and a line here."""

from analyzer.clients import claude, codex, gemini
from analyzer.clients.client import Client

_ALL: tuple[Client, ...] = (claude, codex, gemini)

CLIENTS = {client.NAME: client for client in _ALL}
DEFAULT: Client = claude


def present() -> list[Client]:
    """The clients that this user has. Our own data folder, which lies in Claude Code's, is no sign of it."""
    having_a_folder = [client for client in _ALL if client.folder().is_dir()]
    return [client for client in having_a_folder if [path.name for path in client.folder().iterdir()] != ["skillmend"]]
