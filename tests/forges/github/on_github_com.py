"""What the fake can only assume. Its name keeps it from being collected; see docs/setup.md."""

import os
import secrets
from contextlib import aclosing

from taskpact.forges.github import GitHubForge
from taskpact.settings import GitHubSettings
from taskpact.workspace import Mirror
from taskpact_policies.commits import Commits


async def test_on_a_scratch_repository(tmp_path):
    settings = GitHubSettings(
        app_id=os.environ["SCRATCH_APP_ID"], private_key_file=os.environ["SCRATCH_KEY_FILE"]
    )
    async with aclosing(GitHubForge(settings)) as forge:
        await rehearse(forge, os.environ["SCRATCH_REPO"], Mirror(tmp_path / "mirror.git"))


async def rehearse(forge, name, mirror):
    [address] = [address for address in await forge.repositories() if address.name == name]
    bot, branch = forge.repository(address), f"scratch-{secrets.token_hex(4)}"
    base, remote = (await bot.info()).default_branch, await bot.remote()
    assert remote.author.email.partition("+")[0].isdecimal()
    tip = await mirror.fetch(remote, f"refs/heads/{base}")  # with a token that is seconds old
    tree = await mirror.with_contents(tip, min(await mirror.files(tip), key=len), branch.encode())
    draft = await mirror.commit(tree, [tip], "A signed commit")
    head = await mirror.as_ours(remote, draft, Commits(sign_off=True, signed=True))
    await mirror.push(remote, head, f"refs/heads/{branch}", expect=None)
    try:
        number = await bot.open_pull(branch, base, "A rehearsal", "")
        await bot.set_draft(number, False)
        assert (await bot.thread(number)).pull.head == head
        assert number in await bot.pulls_into(base)
        for check in await bot.other_checks(tip):
            if check.state == "failed" and check.read_log:
                assert await check.read_log()
    finally:
        await mirror.delete(remote, [f"refs/heads/{branch}"])
