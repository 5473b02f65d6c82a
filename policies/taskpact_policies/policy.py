"""A repository's policy."""

from typing import Literal

from taskpact_policies.spec.schema import Check
from taskpact_policies.value import Value

POLICY_PATH = ".taskpact/policy.yml"


class Policy(Value):
    setup: tuple[str, ...] = ()
    setup_inputs: tuple[str, ...] = ()
    integration: tuple[Check, ...] = ()
    protected_paths: tuple[str, ...] = ()
    always_allowed: tuple[str, ...] = ()
    max_attempts: int = 3
    review: bool = True
    lanes: dict[str, str] = {}  # noqa: RUF012
    coherence: Literal["graphs", "always"] = "graphs"
    merge: Literal["manual", "auto"] = "manual"
    merge_method: Literal["squash", "merge", "rebase"] = "squash"
    unspecified_prs: Literal["ignore", "pass", "fail"] = "ignore"
