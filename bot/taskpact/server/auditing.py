"""The audit on a local repository."""

from pathlib import Path

from taskpact.agents import roles
from taskpact.agents.audit import AUDITED, audit, prompts, summary
from taskpact.agents.critic import criticise
from taskpact.agents.shelf import Shelf, of_folder
from taskpact.settings import Settings, SettingsError
from taskpact.workspace.checkout import git, top_of
from taskpact_policies.evidence import Verdict


async def audit_locally(repo: Path | None, reviewer: Settings | None) -> Verdict:
    """With no repository, of the built-in roles."""
    if reviewer and "default" not in reviewer.lanes:
        raise SettingsError("--semantic needs the lane `default`. Set it in a --config file.")
    shelf = on_disk(repo) if repo else _built_in()
    verdict = await audit(shelf)
    if reviewer and (notes := await criticise(await prompts(shelf), reviewer, "default")):
        files = sum(path.startswith(AUDITED) for path in shelf.sizes)
        return summary([*verdict.children, *notes], files).but(status=verdict.status)
    return verdict


def on_disk(repo: Path) -> Shelf:
    """All that could be committed."""
    top = top_of(repo)
    listing = git(top, "ls-files", "-zco", "--exclude-standard", failure=f"Cannot list {top}.")
    return of_folder(top, sorted(listing.split("\0")))


def _built_in() -> Shelf:
    shelf, prefix = of_folder(Path(roles.__file__).parent), f"{roles.ROLES_FOLDER}/"
    sizes = {prefix + name: size for name, size in shelf.sizes.items() if name.endswith(".md")}
    return Shelf(sizes, lambda paths: shelf.fetch([path.removeprefix(prefix) for path in paths]))
