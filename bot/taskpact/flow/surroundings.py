"""A repository's default branch and policy, as they are now."""

from taskpact.flow.parts import Parts
from taskpact.forges.protocol import Refused, Repository
from taskpact_policies.life.model import Facts
from taskpact_policies.policy import POLICY_PATH, Policy, read_policy


async def surroundings(parts: Parts, key: str, repo: Repository) -> Facts:
    try:
        info = await repo.info()
    except Refused as refusal:
        return Facts(out_of_reach=f"The repository is out of reach. {refusal}")
    if info.archived:
        return Facts(out_of_reach="The repository is archived.")
    tip = await repo.tip(info.default_branch)
    known_tip, facts = parts.known_facts.get(key, (None, Facts()))
    if tip != known_tip:
        data = await repo.read_file(POLICY_PATH, tip) if tip else None
        policy, problems = read_policy((data or b"").decode(errors="replace"))
        facts = Facts(policy=policy or Policy(), policy_problems=problems)
        parts.known_facts[key] = tip, facts
    return facts.but(
        default_branch=info.default_branch,
        lanes=tuple(parts.settings.lanes),
        ceilings=parts.settings.limits.ceilings(),
    )
