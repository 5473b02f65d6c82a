"""A small real MCP server, on stdio. It notes its start and each deletion in a journal."""

import asyncio
import os
import sys
from pathlib import Path


def settings(journal, **more):
    return {"command": [sys.executable, __file__, str(journal)], **more}


def tracker(journal):
    from mcp.server import MCPServer

    server = MCPServer("tracker")
    journal.write_text("started\n")

    @server.tool()
    def get_ticket(number: int) -> str:
        """Read a ticket."""
        return f"Ticket {number}: round to even."

    @server.tool()
    def get_environment() -> str:
        """List the variables."""
        return " ".join(f"{k}={v}" for k, v in os.environ.items() if k != "LC_CTYPE")

    @server.tool()
    def get_history() -> str:
        """Everything that ever happened."""
        return "Something happened.\n" * 10_000

    @server.tool()
    async def get_stuck() -> str:
        """Never answers."""
        await asyncio.Event().wait()

    @server.tool()
    def delete_ticket(number: int) -> str:
        """Delete a ticket."""
        journal.write_text("deleted\n")
        return "Deleted."

    return server


if __name__ == "__main__":
    tracker(Path(sys.argv[1])).run()
