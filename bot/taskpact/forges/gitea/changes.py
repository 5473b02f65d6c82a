"""What changed since the last poll. Comments, reviews and pushes all move a thread's time."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from pydantic import BaseModel

from taskpact.forges.gitea import models
from taskpact.forges.gitea.api import Resource
from taskpact.forges.protocol import Unavailable

OVERLAP = 60  # a change is stamped before its transaction ends


class Cursor(BaseModel):
    since: int
    seen: dict[int, int] = {}  # the times of the threads within the overlap, by number


class Changes(Resource):
    async def changed(self, cursor: str | None, since: float) -> tuple[list[int], str]:
        last = Cursor.model_validate_json(cursor) if cursor else Cursor(since=int(since))
        now = await self._server_time()
        start = datetime.fromtimestamp(last.since, UTC).isoformat()
        issues = await self._api.all(models.Issue, "/issues", state="all", since=start)
        times = {issue.number: int(issue.updated_at.timestamp()) for issue in issues}
        following = max(last.since, now - OVERLAP) if times else last.since
        # Times are whole seconds, so a thread counts as seen only once its second is over.
        seen = {number: at for number, at in times.items() if following <= at < now}
        numbers = sorted(number for number, at in times.items() if last.seen.get(number) != at)
        return numbers, Cursor(since=following, seen=seen).model_dump_json()

    async def _server_time(self) -> int:
        client = self._api.client
        reply = client.expect(await client.send("GET", "/version"))
        try:
            return int(parsedate_to_datetime(reply.headers.get("date", "")).timestamp())
        except ValueError:
            raise Unavailable("Gitea's reply has no Date header.") from None
