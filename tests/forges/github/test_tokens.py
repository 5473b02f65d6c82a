import asyncio
import logging
import time
import traceback
from dataclasses import replace

import pytest

from taskpact.forges.protocol import Refused, Unavailable


async def test_one_token_serves_a_repository_until_it_nears_its_end(hub, bot):
    await asyncio.gather(bot.info(), bot.info(), bot.tip("main"))
    assert len(hub.tokens) == 1
    hub.advance(56 * 60)
    await bot.info()
    assert len(hub.tokens) == 2
    assert 401 not in [request.status for request in hub.requests]


async def test_forges_share_no_tokens(hub, connect, address):
    await connect().repository(address).info()
    await connect().repository(address).info()
    assert len(hub.tokens) == 2


async def test_a_token_that_died_early_is_replaced_and_the_write_happens_once(
    hub, repo, connect, address
):
    bot = connect(clock=time.time).repository(address)
    number = repo.open_issue("carl", "Rounding", "")
    await bot.info()
    hub.advance(70 * 60)
    await bot.add_comment(number, "Hello")
    assert [comment.body for comment in repo.comments(number)] == ["Hello"]


async def test_a_git_token_is_fresh_and_good_only_for_this_repositorys_contents(hub, repo, bot):
    hub.create_repo("acme/payroll")
    await bot.remote()
    hub.advance(70 * 60)
    token = hub.tokens[(await bot.remote()).token]
    assert token.expires_at > hub.clock() + 600
    assert (token.repo_ids, token.permissions) == (
        [repo.id],
        {"contents": "write", "metadata": "read"},
    )


async def test_a_git_token_may_push_workflows_where_the_operator_granted_that(hub, bot):
    hub.permissions["workflows"] = "write"
    assert hub.tokens[(await bot.remote()).token].permissions["workflows"] == "write"


@pytest.mark.parametrize("installation", [None, "1"])
async def test_an_unknown_or_outdated_installation_is_looked_up(connect, address, installation):
    bot = connect().repository(replace(address, installation=installation))
    assert (await bot.info()).name == "acme/shop"


async def test_an_uninstalled_app_says_so(repo, bot):
    repo.installation = None
    with pytest.raises(Refused, match="not installed on acme/shop"):
        await bot.info()


async def test_a_missing_permission_is_named_and_works_once_granted(hub, repo, bot):
    number = repo.open_issue("carl", "Rounding", "")
    hub.permissions |= {"issues": "read", "contents": "read"}
    with pytest.raises(Refused, match="needs the permission contents: write"):
        await bot.remote()
    with pytest.raises(Refused, match="needs the permission issues: write"):
        await bot.add_comment(number, "Hello")
    hub.permissions["issues"] = "write"
    assert await bot.add_comment(number, "Hello") == repo.comments(number)[0].id


async def test_wrong_credentials_name_their_setting(connect, address, tmp_path):
    with pytest.raises(Refused, match=r"Check github\.app_id"):
        await connect(app_id=1).repository(address).info()
    with pytest.raises(Refused, match=r"Set github\.app_id"):
        connect(app_id=None)
    with pytest.raises(Refused, match=r"github\.private_key_file: cannot read"):
        connect(private_key_file=tmp_path / "key.pem")
    (tmp_path / "key.pem").write_text("not a key")
    with pytest.raises(Refused, match="is not an RSA private key"):
        connect(private_key_file=tmp_path / "key.pem")


async def test_no_token_reaches_an_error_or_a_log(hub, bot, caplog):
    caplog.set_level(logging.DEBUG)
    await bot.remote()
    hub.fail("GET /repos", message=f"Could not forward {' '.join(hub.tokens)}")
    with pytest.raises(Unavailable) as raised:
        await bot.info()
    shown = caplog.text + "".join(traceback.format_exception(raised.value))
    assert not [token for token in hub.tokens if token[20:60] in shown]
