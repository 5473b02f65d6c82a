"""python -m benchmarks.projects FOLDER [NAME...]: `init`, then `verify`, on real projects.

FOLDER holds a clone of each project in projects.yml, under its name and with its submodules.
The machine needs Go, Node, PostgreSQL and the locale en_US.UTF-8.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests.support.repos import git

PROJECTS = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text())
ENDS = {0: "passed", 1: "failed", 2: "could not run"}


def taskpact(*args):
    command = [sys.executable, "-m", "taskpact", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True)


def verify(repo, base, policy, checks):
    spec = {
        "task_id": "FIX-1",
        "goal": "The fix works.",
        "scope": {"allowed_paths": ["**"], "forbidden_paths": [".taskpact/"]},
        "acceptance": checks,
        "forbidden_moves": ["Do not weaken a test."],
        "done_signal": "Say what changed.",
        "budget": {"max_turns": 1, "max_minutes": 30},
    }
    (file := repo.with_name("spec.yml")).write_text(yaml.safe_dump(spec))
    return taskpact("verify", file, "--repo", repo, "--base", base, "--policy", policy, "--json")


def trial(clone, repo, project):
    shutil.copytree(clone, repo, symlinks=True)
    git(repo, "checkout", "-qf", base := f"{project['fix']}^")
    taskpact("init", "--repo", repo).check_returncode()
    policy = repo / ".taskpact/policy.yml"
    policy.write_text(policy.read_text() + project.get("edit", ""))
    checks = yaml.safe_load(policy.read_text())["integration"]
    git(repo, "checkout", "-qf", project["fix"])
    fixed = verify(repo, base, policy, checks)

    path, right, wrong = project["fault"]
    text = (repo / path).read_text()
    assert right in text, f"{path} lacks {right}"
    (repo / path).write_text(text.replace(right, wrong))
    git(repo, "commit", "-qm", "Put a fault in", path)
    return fixed, verify(repo, base, policy, checks)


def gates(done):
    """The proof judges the fix's own tests, which is another question."""
    if done.returncode == 2:
        return ENDS[2]
    checks = json.loads(done.stdout)["checks"]
    return ENDS[not all(c["passed"] for c in checks if c["name"] != "taskpact/proof")]


def main(folder, *names):
    for name in names or PROJECTS:
        project = PROJECTS[name]
        with tempfile.TemporaryDirectory() as scratch:
            fixed, broken = trial(Path(folder, name), Path(scratch, name), project)
        print(fixed.stderr, broken.stderr, file=sys.stderr)
        row = [
            name,
            project["has"],
            f"`{project['fix']}`",
            project.get("edit", "none"),
            gates(fixed),
            gates(broken),
        ]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
