"""A PR that the bot opened, and whose work has since gone on in another."""

from taskpact.flow.comments import unseen
from taskpact.flow.forge_cache import ForgeCache
from taskpact.forges.protocol import Thread
from taskpact.messages.notices import notice_comment
from taskpact_policies.commands import read_command
from taskpact_policies.lifecycle.model import Pact
from taskpact_policies.lifecycle.notices import Reply


async def answer_on_replaced(owner: Pact, pull: Thread, cache: ForgeCache) -> None:
    """No pass of its issue reads it any more, but a maintainer's words there get their reply."""
    await cache.look_at(pull)
    number = pull.number
    said = f"The bot no longer works on this PR. Comment on #{owner.ref.number}."
    for _, comment in unseen(owner, cache):
        key = f"reply-{comment.kind}-{comment.id}"
        asks = read_command(comment.body) or comment.stance == "changes_requested"
        if asks and not cache.ours(number, key) and await cache.can_write(comment.author.login):
            reply = notice_comment(key, Reply(number=number, sentence=said))
            await cache.repo.add_comment(number, reply)
