"""A small repository, a task for it, and what a model might say about that task."""

from taskpact.demo.model import call, reply
from taskpact_policies.spec.digest import digest, short
from taskpact_policies.spec.reader import read_yaml

NO_PROOF = "proof: off"  # it has tests of its own, and would slow all others
FILES = {
    ".taskpact/policy.yml": NO_PROOF,
    "AGENTS.md": "Keep amounts in cents.\n",
    "shop/rounding.txt": "half-up\n",
    "shop/legacy/export.txt": "old\n",
}

SPEC = """\
task_id: T-42
title: Round half-cents to even
goal: Invoice totals round half-cents to the even cent.
scope:
  allowed_paths: [shop/rounding.txt, "tests/**"]
  forbidden_paths: ["shop/legacy/**"]
acceptance:
  - cmd: cat shop/rounding.txt
    expect: {contains: [half-even]}
forbidden_moves:
  - Do not rename the file.
done_signal: Say what changed.
budget: {max_turns: 40, max_minutes: 25}
"""

ECHO = call(
    "echo",
    will_change=["shop/rounding.txt"],
    will_not_change=["shop/legacy/**"],
    done_when=["The rounding file names the new mode."],
    must_not=["Move the file elsewhere."],
    open_questions=[],
)
FIX = call("write", path="shop/rounding.txt", content="half-even\n")
FINISH = call("finish", summary="Totals now round to even.")
APPROVE = reply(call("verdict", approve=True, findings=[]))
ONE_SESSION = [reply(ECHO), reply(FIX), reply(FINISH), APPROVE]
BRANCH = "pact/1-T-42"
GREEN = dict.fromkeys(["verifier", "integration", "review"], "success")
FULL = 95_000  # tokens past the lane's threshold


def body(spec=SPEC):
    return f"Totals are a cent off.\n\n```yaml\n{spec}```\n"


def approval(spec=SPEC, head=None):
    parsed = read_yaml(spec).spec
    names = (f"{t.task_id}@{short(digest(parsed.shared, t, head))}" for t in parsed.tasks)
    return f"/pact approve {' '.join(names)}"
