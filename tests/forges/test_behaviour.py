"""What every forge does. These tests use only `bot`, the protocol, and `repo`, the people."""

import subprocess
from base64 import b64encode
from dataclasses import replace

import pytest

from taskpact.forges.protocol import CheckReport, Label, Pull, Refused, Thread, User
from tests.support.github.bare import ENV

PENDING = Label("pending_human", "fbca04", "Waits for a maintainer")
RUNNING = Label("task_running", "1d76db", "The bot's turn")


def git(folder, remote, *args):
    basic = b64encode(f"x-access-token:{remote.token}".encode()).decode()
    env = ENV | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "http.extraHeader",
        "GIT_CONFIG_VALUE_0": f"Authorization: Basic {basic}",
    }
    done = subprocess.run(["git", *args], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


async def test_the_repository_is_described(bot):
    info = await bot.info()
    assert (info.name, info.default_branch, info.archived) == ("acme/shop", "main", False)


async def test_tips_are_by_exact_name(bot, repo):
    sha = repo.push("pact/1-T-1", {"a": "1"})
    assert await bot.tip("pact/1-T-1") == sha
    assert await bot.tip("pact/1") is None
    repo.delete_branch("pact/1-T-1")
    assert await bot.tip("pact/1-T-1") is None


async def test_a_pull_lists_the_paths_it_changes(bot, repo):
    repo.push("topic", {"docs/a.md": "1", "README.md": None})
    number = await bot.open_pull("topic", "main", "Docs", "")
    assert sorted(await bot.pull_paths(number)) == ["README.md", "docs/a.md"]


async def test_files_are_read_at_a_commit(bot, repo):
    old = repo.tip("main")
    new = repo.push("main", {"README.md": None, "empty": "", "blob": b"\0\xff"})
    assert await bot.read_file("README.md", old) == b"# Shop\n"
    assert await bot.read_file("README.md", new) is None
    assert await bot.read_file("docs/a b#1.md", new) == "é\n".encode()
    assert await bot.read_file("empty", new) == b""
    assert await bot.read_file("blob", new) == b"\0\xff"
    assert await bot.read_file("docs", new) is None


async def test_a_push_moves_the_branch_and_its_pr(bot, repo, tmp_path):
    repo.push("work", {"a": "1"})
    number = await bot.open_pull("work", "main", "Work", "")
    remote, clone = await bot.remote(), tmp_path / "clone"
    assert remote.token not in remote.url + repr(remote)
    git(tmp_path, remote, "clone", "-b", "work", remote.url, "clone")
    git(clone, remote, "commit", "--allow-empty", "-m", "More")
    git(clone, remote, "push", "origin", "work", "work:refs/taskpact/runs/1")
    head = git(clone, remote, "rev-parse", "HEAD")
    assert (await bot.thread(number)).pull.head == await bot.tip("work") == head
    assert git(clone, remote, "ls-remote", "origin", f"refs/pull/{number}/head").startswith(head)


async def test_only_writers_can_write(bot):
    assert await bot.can_write("maya")
    assert not await bot.can_write("carl")


async def test_an_issue_is_read_as_it_is_now(bot, repo, forge_name):
    number = repo.open_issue("carl", "Rounding", "")
    thread = Thread(number, "Rounding", "", User("carl"), open=True, labels=frozenset())
    assert await bot.thread(number) == thread
    assert await bot.never_edited(number) == (forge_name == "github")  # Gitea cannot vouch
    repo.edit_body(number, "carl", "New\r\n")
    repo.label(number, "maya", "bug")
    repo.close(number, "maya")
    assert await bot.thread(number) == replace(thread, body="New\r\n", open=False, labels={"bug"})
    assert not await bot.never_edited(number)


async def test_a_missing_issue_is_none(bot, repo):
    number = repo.open_issue("carl", "Spam", "")
    repo.delete_issue(number, "maya")
    assert await bot.thread(number) is None
    assert await bot.thread(99) is None
    assert not await bot.never_edited(number)


async def test_comments_come_in_order_and_ours_are_known(bot, repo):
    number = repo.open_issue("carl", "Rounding", "")
    repo.comment(number, "carl", "First")
    ours = await bot.add_comment(number, "Second")
    repo.comment(number, "maya", "Third")
    await bot.edit_comment(ours, "Second, edited")
    comments = await bot.comments(await bot.thread(number))
    seen = [(comment.body, comment.author.is_us) for comment in comments]
    assert seen == [("First", False), ("Second, edited", True), ("Third", False)]
    assert comments[1].id == ours


async def test_a_long_conversation_is_read_whole_as_it_grows(bot, repo):
    thread = await bot.thread(repo.open_issue("carl", "Rounding", ""))
    written = []
    for total in (100, 101, 230):  # the first fills a page exactly
        while len(written) < total:
            written.append(repo.comment(thread.number, "carl", "More"))
        assert [comment.id for comment in await bot.comments(thread)] == written


async def test_submitted_reviews_are_among_a_prs_comments(bot, repo):
    repo.push("work", {"a": "1"})
    number = repo.open_pull("carl", "work")
    repo.comment(number, "carl", "Ready")
    repo.review(number, "maya", "/pact approve T-1")
    repo.review(number, "maya", "Not sent yet", state="PENDING")
    comments = await bot.comments(await bot.thread(number))
    seen = [(comment.kind, comment.author.login, comment.body) for comment in comments]
    assert seen == [("comment", "carl", "Ready"), ("review", "maya", "/pact approve T-1")]
    assert comments[1].updated_at == comments[1].created_at


async def test_relabelling_leaves_other_labels_alone(bot, repo):
    number = repo.open_issue("carl", "Rounding", "")
    await bot.relabel(number, [PENDING], [])
    repo.label(number, "maya", "good first issue")
    await bot.relabel(number, [RUNNING], ["pending_human", "task_blocked"])
    assert repo.labels(number) == {"good first issue", "task_running"}


async def test_the_life_of_a_pr(bot, repo):
    head = repo.push("pact/1-T-1", {"a": "1"})
    assert await bot.find_pull("pact/1-T-1") is None
    number = await bot.open_pull("pact/1-T-1", "main", "Title", "Body")
    assert await bot.find_pull("pact/1-T-1") == number
    assert await bot.open_pull("pact/1-T-1", "main", "Title", "Body") == number
    pull = Pull(number, "pact/1-T-1", head, "main", from_fork=False, draft=True, merged=False)
    assert (await bot.thread(number)).pull == pull

    await bot.edit_pull(number, "Better", "Current")
    await bot.set_draft(number, False)
    repo.merge(number, "maya")
    thread = await bot.thread(number)
    assert (thread.title, thread.body, thread.open) == ("Better", "Current", False)
    assert thread.pull == replace(pull, draft=False, merged=True)
    assert await bot.find_pull("pact/1-T-1") is None
    assert repo.read("main", "a") == "1"


async def test_a_forks_branch_is_not_ours_whatever_its_name(bot, repo):
    repo.push("pact/1-T-1", {"a": "1"}, by="eve", fork="eve")
    number = repo.open_pull("eve", "pact/1-T-1", fork="eve")
    assert (await bot.thread(number)).pull.from_fork
    assert await bot.find_pull("pact/1-T-1") is None


async def test_a_pr_needs_a_commit(bot, repo):
    repo.bare.git("branch", "same", "main")
    repo.notice_pushes("maya")
    with pytest.raises(Refused, match="No commits between main and same"):
        await bot.open_pull("same", "main", "Title", "Body")


async def test_a_check_shows_its_latest_report(bot, repo):
    head = repo.tip("main")
    running = CheckReport("taskpact/verifier", head, 1, "k", "running", "Running", "Wait")
    await bot.report(running)
    assert repo.checks(head)["taskpact/verifier"].conclusion is None
    await bot.report(replace(running, state="success", title="Passed"))
    shown = repo.checks(head)["taskpact/verifier"]
    assert (shown.conclusion, shown.title) == ("success", "Passed")
