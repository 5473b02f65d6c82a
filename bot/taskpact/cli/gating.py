"""The deterministic gates on a local repository, which is only ever read."""

from pathlib import Path

import typer

from taskpact.runner import gates
from taskpact.server.scratch import scratch_bench
from taskpact.settings import Settings, SettingsError
from taskpact.workspace.checkout import git
from taskpact_policies.evidence import Verdict
from taskpact_policies.life.contract import Contract, Terms
from taskpact_policies.spec.digest import digest
from taskpact_policies.spec.schema import Spec

DEEPEN = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."


async def run_gates(
    settings: Settings, repo: Path, spec: Spec, base_name: str, head_name: str
) -> dict[str, Verdict]:
    git(repo, "rev-parse", failure=f"{repo} is not in a git repository that this user may read.")
    tip, head = _commit(repo, "--base", base_name), _commit(repo, "--head", head_name)
    unrelated = f"{base_name} and {head_name} share no history{_shallow_hint(repo) or '.'}"
    base = git(repo, "merge-base", tip, head, failure=unrelated)
    if _has_edits(repo):
        _tell(f"Uncommitted edits are not verified; only the commit {head[:7]} is.")
    if base == head:
        _tell(f"{head_name} adds nothing to {base_name}, so the diff is empty.")
    terms = (Terms(task=t, shared=spec.shared, digest=digest(spec.shared, t)) for t in spec.tasks)
    contract = Contract(terms=tuple(terms), worktree="verify", branch="verify")
    async with scratch_bench(settings, repo, tip, head) as bench:
        _tell(f"Verifying {head[:7]} against {tip[:7]}.")
        return {
            "taskpact/verifier": await gates.verifier(
                bench, contract, head, base, passed_on_base=None
            ),
            "taskpact/integration": await gates.integration(bench, contract, head, tip),
        }


def _commit(repo: Path, option: str, name: str) -> str:
    remedy = _shallow_hint(repo) or ". Fetch it; in CI a branch is usually `origin/NAME`."
    args = ("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    return git(repo, *args, failure=f"{option} {name}: there is no such commit{remedy}")


def _shallow_hint(repo: Path) -> str | None:
    shallow = git(repo, "rev-parse", "--is-shallow-repository", failure="git cannot be run.")
    return f" in this shallow clone. {DEEPEN}" if shallow == "true" else None


def _has_edits(repo: Path) -> bool:
    try:
        # Without the flag, git would rewrite the index.
        return bool(git(repo, "--no-optional-locks", "status", "--porcelain", failure=""))
    except SettingsError:
        return False  # a bare repository


def _tell(line: str) -> None:
    typer.echo(line, err=True)
