"""What every session gets beside its role's own tools. It all comes from the default branch."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from taskpact.agents.mcp_tools import mcp_tools
from taskpact.agents.roles import ROLES_FOLDER, Role, RoleError, load_role, parse_role
from taskpact.agents.symbols import symbol_tools
from taskpact.agents.tools import Tool
from taskpact.runner.environment import RunEnvironment
from taskpact.runner.sessions.skills import library
from taskpact.workspace import Worktree


@dataclass(frozen=True)
class Toolkit:
    role: Role
    guidance: str
    tools: list[Tool]


@asynccontextmanager
async def open_toolkit(
    environment: RunEnvironment, tree: Worktree, name: str
) -> AsyncIterator[Toolkit]:
    role = await _role(environment, name)
    skills, settings = await library(environment), environment.settings
    guidance = (
        skills.guidance() + await environment.guidance()
    )  # first, since a long AGENTS.md is cut
    paths = await environment.mirror.files(environment.trusted)
    async with (
        symbol_tools(tree, settings.language_servers, paths) as symbols,
        mcp_tools(settings.mcp, name) as outside,
    ):
        yield Toolkit(role, guidance, [*skills.tools(), *symbols, *outside])


async def _role(environment: RunEnvironment, name: str) -> Role:
    path = f"{ROLES_FOLDER}/{name}.md"
    override = await environment.mirror.read(environment.trusted, path)
    try:
        return parse_role(override.decode(errors="replace"), name) if override else load_role(name)
    except RoleError as error:
        raise RoleError(f"`{path}` is refused. {error}") from None
