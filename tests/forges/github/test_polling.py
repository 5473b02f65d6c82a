import pytest

from taskpact.forges.github.changes import OVERLAP, SETTLING


def open_issues(repo, count):
    return [repo.open_issue("carl", "Task", "") for _ in range(count)]


@pytest.mark.parametrize("issues", [10, 1000])
async def test_a_quiet_poll_is_six_requests_and_no_quota(hub, repo, connect, issues):
    forge, opened = connect(), open_issues(repo, issues)

    async def poll(cursor):
        (address,) = await forge.repositories()
        bot = forge.repository(address)
        await bot.tip((await bot.info()).default_branch)
        await bot.merge_groups()
        return await bot.changed(cursor, 0)

    hub.advance(OVERLAP + 1)
    numbers, cursor = await poll(None)
    assert numbers == opened
    assert hub.quota_used > 0
    hub.advance(60)
    hub.requests.clear()
    hub.quota_used = 0
    assert await poll(cursor) == ([], cursor)
    assert ([request.status for request in hub.requests], hub.quota_used) == ([304] * 6, 0)


async def test_old_issues_are_neither_named_nor_paged_through(hub, repo, bot):
    open_issues(repo, 5000)
    hub.advance(10)
    since = hub.clock()
    repo.comment(7, "carl", "Still?")
    assert (await bot.changed(None, since))[0] == [7]
    assert sum(request.path.endswith("/issues") for request in hub.requests) == 1


async def test_a_change_is_named_until_its_second_is_safely_over(hub, repo, connect, address):
    open_issues(repo, 1)
    bot = connect().repository(address)
    _, cursor = await bot.changed(None, 0)
    hub.advance(SETTLING)
    _, cursor = await bot.changed(cursor, 0)  # a 304, whose date must count
    assert (await connect().repository(address).changed(cursor, 0))[0] == []


async def test_a_change_that_is_listed_late_is_found(hub, repo, bot):
    open_issues(repo, 1)
    hub.advance(30)
    _, cursor = await bot.changed(None, 0)
    (late,) = open_issues(repo, 1)
    repo.issue(late).updated_at -= 60
    assert (await bot.changed(cursor, 0))[0] == [late]


async def test_an_unreadable_cursor_starts_over(repo, bot):
    open_issues(repo, 1)
    assert (await bot.changed("nonsense", 0))[0] == [1]


async def test_each_installation_is_listed_conditionally(hub, repo, connect):
    other, forge = hub.create_repo("globex/site"), connect()
    listed = [(each.name, each.installation) for each in await forge.repositories()]
    assert listed == [(each.name, str(each.installation)) for each in (repo, other)]
    hub.quota_used = 0
    hub.advance(3600)
    assert (len(await forge.repositories()), hub.quota_used) == (2, 0)
    hub.tokens.clear()
    hub.suspended.add(other.installation)
    assert [each.name for each in await forge.repositories()] == ["acme/shop"]
