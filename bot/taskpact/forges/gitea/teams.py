"""Who may write through a team. Gitea reports such a person's own permission as `read`."""

from urllib.parse import quote

from taskpact.forges.gitea import models
from taskpact.forges.gitea.client import Client

WRITING = ("write", "admin", "owner")


async def writes_by_team(client: Client, repo: str, login: str) -> bool:
    """False also where the bot may not see a team's members; `doctor` tells of that."""
    for team in await _writing_teams(client, repo):
        reply = await client.send("GET", f"/teams/{team.id}/members/{quote(login, safe='')}")
        if reply.status_code not in (403, 404):
            return client.expect(reply).is_success
    return False


async def has_hidden_writers(client: Client, repo: str) -> bool:
    for team in await _writing_teams(client, repo):
        if not (await client.send("GET", f"/teams/{team.id}/members", limit=1)).is_success:
            return True
    return False


async def _writing_teams(client: Client, repo: str) -> list[models.Team]:
    """Without those whose level is high enough to show in their members' own."""
    reply = await client.send("GET", f"/repos/{repo}/teams")
    if reply.status_code == 405:  # a person owns it
        return []
    teams = client.parse(models.Page[models.Team], reply).root or []
    return [
        team
        for team in teams
        if team.permission not in WRITING and (team.units_map or {}).get("repo.code") in WRITING
    ]
