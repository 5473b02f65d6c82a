"""What every session gets beside its role's own tools. It all comes from the default branch."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from taskpact.agents.mcp_tools import mcp_tools
from taskpact.agents.roles import ROLES_FOLDER, Role, RoleError, load_role, parse_role
from taskpact.agents.symbols import symbol_tools
from taskpact.agents.tools import Tool
from taskpact.runner.bench import Bench
from taskpact.runner.skills import library
from taskpact.workspace import Worktree


@dataclass(frozen=True)
class Outfit:
    role: Role
    guidance: str
    tools: list[Tool]


@asynccontextmanager
async def outfit(bench: Bench, tree: Worktree, name: str) -> AsyncIterator[Outfit]:
    role = await _role(bench, name)
    skills, settings = await library(bench), bench.settings
    guidance = skills.guidance() + await bench.guidance()  # first, since a long AGENTS.md is cut
    paths = await bench.mirror.files(bench.trusted)
    async with (
        symbol_tools(tree, settings.language_servers, paths) as symbols,
        mcp_tools(settings.mcp, name) as outside,
    ):
        yield Outfit(role, guidance, [*skills.tools(), *symbols, *outside])


async def _role(bench: Bench, name: str) -> Role:
    path = f"{ROLES_FOLDER}/{name}.md"
    override = await bench.mirror.read(bench.trusted, path)
    try:
        return parse_role(override.decode(errors="replace"), name) if override else load_role(name)
    except RoleError as error:
        raise RoleError(f"`{path}` is refused. {error}") from None
